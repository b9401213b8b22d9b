"""The report as PDF. The content reaches Typst as JSON data, so no text of a user's is parsed as markup."""

import json
from pathlib import Path

from airproof.reports.html import TEMPLATES
from airproof.reports.layout import Layout


def render_pdf(layout: Layout) -> bytes:
    import matplotlib
    import typst

    return typst.compile(
        TEMPLATES / "report.typ",
        font_paths=[Path(matplotlib.get_data_path()) / "fonts" / "ttf"],
        sys_inputs={"report": json.dumps(layout.content), "figures": json.dumps(layout.figures)},
    )
