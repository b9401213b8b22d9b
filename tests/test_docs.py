import doctest
import importlib
import re
from pathlib import Path

import pytest

from airproof.runtime.fingerprint import LAYERS

CHECKOUT = Path(__file__).parents[1]
SOURCES = [path for layer in LAYERS for path in sorted((CHECKOUT / layer).rglob("*.py"))]
WITH_EXAMPLES = [path.relative_to(CHECKOUT).with_suffix("") for path in SOURCES if ">>> " in path.read_text("utf-8")]


@pytest.mark.parametrize("module", WITH_EXAMPLES, ids=Path.as_posix)
def test_the_examples_in_docstrings_run(module):
    name = ".".join(("airproof", *module.parts)).removesuffix(".__init__")
    failed, tried = doctest.testmod(importlib.import_module(name))
    assert (failed, tried > 0) == (0, True)


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in [CHECKOUT / "README.md", *(CHECKOUT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}
