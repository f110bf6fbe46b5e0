"""The note as Chromium prints it, read back page by page."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from clinic.core.scores import NoScore
from clinic.core.screens import SENSITIVITY_UNKNOWN, Verdict
from clinic.core.visit import Visit
from clinic.pipeline.corrections.editor import MAX_COMMENT
from clinic.report.page import report
from clinic.report.summary import cautions
from clinic.report.wording import NO_DIAGNOSIS
from tests.report.visits import last_visit, scored, with_scores, with_screen

CODE = 'Ö-12"; } </style><b>\\41'
PDFTOTEXT = shutil.which("pdftotext")
CUES = ["animals", "vegetables", "fruit", "tools", *"FASCLPRW"]
pytestmark = [
    pytest.mark.parametrize("paper", ["A4", "Letter"]),
    pytest.mark.skipif(not PDFTOTEXT, reason="pdftotext is not on the PATH"),
]


def visit_with(count, comment):
    given = [scored(n, cue, 9, percentile=12) for n, cue in enumerate(CUES[:count], 1)]
    given[1] = scored(2, CUES[1], None, no_score=NoScore.DOUBTED)
    analysis = with_screen(with_scores(*given), verdict=Verdict.ELEVATED, drivers=("repeats",))
    visit = Visit(CODE, "2026-02-28", 72, "female", 12, "Dr Jones")
    return replace(analysis, visit=visit).with_comment(comment)


def print_pages(browser, analysis, paper, folder):
    """Print a report, and return the text of each page."""
    changes = [last_visit(each.number, 14, 9, threshold=4) for each in analysis.scores]
    page = browser.new_page(offline=True)
    page.set_content(report(analysis, "no_plots.js", changes).decode())
    page.pdf(path=folder / "note.pdf", format=paper)
    page.close()
    command = [PDFTOTEXT, "-raw", folder / "note.pdf", "-"]
    text = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    return [" ".join(each.split()) for each in text.split("\f")[:-1]]


def test_a_usual_note_is_one_page_with_room_to_sign(browser, paper, tmp_path):
    analysis = visit_with(6, "Seen with her daughter.")
    first, second, *_ = print_pages(browser, analysis, paper, tmp_path)
    for words in ("Low is poor", "High is poor", "her daughter", "Name and", "Signature"):
        assert words in first
    assert "For the notes" in second


def test_a_dozen_tests_and_a_long_comment_push_no_caveat_off_the_first_page(
    browser, paper, tmp_path
):
    lines = [f"Line {number:03} of the comment." for number in range(MAX_COMMENT // 25)]
    analysis = visit_with(12, "\n".join(lines))
    pages = print_pages(browser, analysis, paper, tmp_path)
    for words in ("Letter fluency: W", SENSITIVITY_UNKNOWN, "Who is who", *cautions(analysis)):
        assert words in pages[0]
    assert len(pages) > 2
    for page in pages:
        assert f"Patient code: {CODE}. Date: 2026-02-28." in page
        assert "Nobody has confirmed" in page
        assert NO_DIAGNOSIS in page
    assert all(line in " ".join(pages) for line in lines)
    assert lines[-1] in next(page for page in pages if "Signature" in page)
