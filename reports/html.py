"""The report as one HTML file that needs no network."""

from base64 import b64encode
from pathlib import Path

from airproof.reports.layout import Layout

TEMPLATES = Path(__file__).with_name("templates")


def render_html(layout: Layout) -> str:
    images = {name: b64encode(svg.encode()).decode() for name, svg in layout.figures.items()}
    return render_template("report.html", **layout.content, images=images)


def render_template(name: str, /, **values: object) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return templates.get_template(name).render(values)
