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


def test_the_index_lists_every_page():
    docs = ROOT / "docs"
    index = (docs / "README.md").read_text("utf-8")
    pages = [page.relative_to(docs).as_posix() for page in docs.glob("*/*.md")]
    assert len(pages) > 20
    assert [page for page in pages if f"]({page})" not in index] == []
