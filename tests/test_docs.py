import re
from pathlib import Path

from docs import make_measures

ROOT = Path(__file__).parents[1]
PAGE_IN_CODE = re.compile(r"\b((?:docs|models|tests)/[\w/-]+\.md)#?([\w-]*)")


def test_the_measures_page_is_the_catalogues():
    assert make_measures.PAGE.read_text("utf-8") == make_measures.page()


def anchors(page):
    """The anchors of a page's headings, as GitHub makes them."""
    prose = re.sub("```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall("^#+ (.*)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(target, anchor):
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_somewhere():
    broken = [
        f"{page}: {name}#{anchor}"
        for page in [*ROOT.glob("*.md"), *ROOT.glob("[a-z]*/**/*.md"), *ROOT.glob("docs/*/*.ipynb")]
        for name, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        if not leads_somewhere(page.parent / name if name else page, anchor)
    ]
    assert broken == []


def test_every_page_that_the_code_names_exists():
    named = [
        match
        for folder in ("clinic", "models", "tests")
        for source in (ROOT / folder).rglob("*.py")
        for match in re.findall(PAGE_IN_CODE, source.read_text("utf-8"))
    ]
    assert len(named) > 10
    assert [name for name, anchor in named if not leads_somewhere(ROOT / name, anchor)] == []


def test_the_index_lists_every_page():
    docs = ROOT / "docs"
    index = (docs / "README.md").read_text("utf-8")
    pages = [page.relative_to(docs).as_posix() for page in docs.glob("*/*.md")]
    assert len(pages) > 20
    assert [page for page in pages if f"]({page})" not in index] == []


def test_the_app_has_every_label_that_the_guide_names():
    """The guide puts labels in bold, and nothing else."""
    guide = " ".join((ROOT / "docs/clinician/guide.md").read_text("utf-8").split())
    labels = set(re.findall(r"\*\*(.+?)\*\*", guide))
    source = "".join(
        path.read_text("utf-8")
        for folder in ("ui", "report", "core")
        for path in (ROOT / "clinic" / folder).rglob("*")
        if path.suffix in (".py", ".js", ".html")
    )
    # A label is a whole string or a whole element, but may end in a count: "Show more (3 left)".
    missing = [
        each for each in labels if not re.search(rf'[">]{re.escape(each)}(["<]| \()', source)
    ]
    assert len(labels) > 50
    assert missing == []
