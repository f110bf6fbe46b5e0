import io
from dataclasses import replace

import docx

from clinic.core.scores import NoScore
from clinic.core.visit import Visit
from clinic.exports import letter
from clinic.report.page import report
from tests.report.visits import last_visit, scored, text_of, with_scores

ANALYSIS = replace(
    with_scores(
        scored(1, "animals", 9, percentile=4), scored(2, "F", None, no_score=NoScore.DOUBTED)
    ),
    visit=Visit("P<7>&", "2026-02-28", age=72),
)


def opened(analysis, changes=()):
    return docx.Document(io.BytesIO(letter.write(analysis, changes)))


def words_of(document):
    """Return the body's words in order, without the lines to write on."""
    paragraphs = document.element.body.xpath(".//w:p")
    return " ".join(each.text for each in paragraphs).replace("_", "").split()


def test_the_letter_has_the_words_of_the_printed_note():
    analysis, changes = ANALYSIS.with_comment("Tired.\nSeen <alone>."), [last_visit(1, 14, 9)]
    page = report(analysis, "plotly.min.js", changes).decode()
    note = page[page.index("<h1>") : page.index("<footer>")].replace("><", "> <")
    assert words_of(opened(analysis, changes)) == text_of(note).split()
    assert "14 on 2025-01-08" in text_of(note)


def test_every_page_has_the_code_the_date_and_the_caveats():
    (section,) = opened(ANALYSIS).sections
    assert section.header.paragraphs[0].text == "Patient code: P<7>&. Date: 2026-02-28."
    assert "the test score" in section.footer.paragraphs[0].text
    assert "not a diagnosis" in section.footer.paragraphs[0].text


def test_a_pasted_comment_keeps_its_lines_whatever_control_characters_it_has():
    document = opened(ANALYSIS.with_comment("One\x0btwo\r\nthree\x00"))
    assert "One two\nthree " in [paragraph.text for paragraph in document.paragraphs]
