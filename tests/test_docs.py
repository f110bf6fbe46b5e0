import re
from pathlib import Path

from docs import make_measures

ROOT = Path(__file__).parents[1]


def test_the_measures_page_is_the_catalogues():
    assert make_measures.PAGE.read_text("utf-8") == make_measures.page()


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("[a-z]*/**/*.md")]:
        for name, heading in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page}: {name}"
            if heading:
                text = re.sub("[,'.]", "", target.read_text("utf-8").lower().replace("-", " "))
                assert f"# {heading.replace('-', ' ')}\n" in text, f"{page}: {heading}"
