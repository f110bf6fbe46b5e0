"""What only Word files have: tracked changes, boxes, and tables among paragraphs."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from clinic.core.errors import InputError
from tests.builders import TURNS, typed
from tests.formats.conversations import draft_of, omitted, turns_of, write_docx


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_the_text_is_that_shown_with_all_changes_accepted(tmp_path):
    document = docx.Document()
    parts = [
        run("Patient: "),
        f"<w:ins>{run('Um, ')}</w:ins>",
        "<w:del><w:r><w:delText>well, </w:delText></w:r></w:del>",
        f"<w:moveFrom>{run('today ')}</w:moveFrom>",
        f"<w:hyperlink>{run('I took ')}</w:hyperlink>",
        run("no ", "<w:strike/>"),
        run("the b", '<w:strike w:val="0"/>'),
        "<w:r><w:noBreakHyphen/></w:r>",
        run("bus "),
        f"<w:moveTo>{run('today.')}</w:moveTo>",
        f"<w:r><w:pict><w:txbxContent><w:p>{run('Draft')}</w:p></w:txbxContent></w:pict></w:r>",
    ]
    control = (
        f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p>{''.join(parts)}</w:p></w:sdtContent></w:sdt>"
    )
    document.element.body.insert(0, parse_xml(control))
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    document.add_heading("What we did next")
    document.add_comment(document.add_paragraph("Doctor: I see.").runs, "Check this")
    document.save(tmp_path / "a.docx")
    draft = draft_of(tmp_path / "a.docx")
    assert turns_of(draft) == [("Patient", "Um, I took the b-bus today."), ("Doctor", "I see.")]
    assert omitted(draft) == {
        "tracked deletions": ["paragraph 1"],
        "text that is hidden or struck through": ["paragraph 1"],
        "text boxes": ["paragraph 1"],
        "comments": [],
        "page headers and footers": [],
        "headings and remarks between turns": ["paragraph 2"],
    }


COVER = [("Patient", "John Brown"), ("Date", "3 May 2025"), ("Interviewer", "Ann Lee")]
LINES = typed().splitlines()


@pytest.mark.parametrize(
    "blocks",
    [
        [COVER, *LINES],
        [COVER, "Transcript", TURNS],
        [COVER, "Transcript", [(n, *turn) for n, turn in enumerate(TURNS)]],
        [[("Speaker", "Text"), *TURNS[:2]], "Page 2", [("Speaker", "Text"), *TURNS[2:]]],
        [[(line,) for line in LINES]],
        [[("0:03", line) for line in LINES]],
        [[(f"{speaker}\n0:03", text) for speaker, text in TURNS]],
    ],
)
def test_the_turns_may_be_in_tables_or_between_them(tmp_path, blocks):
    assert turns_of(draft_of(write_docx(tmp_path / "a.docx", blocks))) == TURNS


@pytest.mark.parametrize("rows", [TURNS[1:], TURNS[1:2]])
def test_turns_both_in_a_table_and_outside_are_refused(tmp_path, rows):
    with pytest.raises(InputError, match="paragraph 1: it is a turn"):
        draft_of(write_docx(tmp_path / "a.docx", [LINES[0], rows]))
