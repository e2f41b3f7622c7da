# RUN: python3 %s %t
"""Each link in the manual leads to a page and a heading that exist, and each page is linked to."""
import re

from harness import same
from recipes import ROOT

pages = {ROOT / "README.md", *(ROOT / "docs").glob("*.md")}
linked = {ROOT / "README.md"}
for page in pages:
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), (page, path)
        linked.add(target)
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in anchors, (page, path, anchor)
same(pages - linked, set())
