"""A CHAT file's own codes, which no measure uses, come back in its export."""

import random

import pytest
from batchalign import CHATFile

import clinic
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from tests.builders import write
from tests.exports.analyses import counts, exported, read

HEADERS = """@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tPAR Participant
@ID:\teng|test|PAR|||||Participant|||\n"""
LINES = [
    "the boy falled [: fell] [* m:=ed] off the (.) stool .",
    "(..) and she is &-um (1.5) drying the +...",
    "<the stoo [: stool] [* p:n]> [//] the chair &=laughs broke (...) .",
    "<he do not> [* s:r] know 0is [* m] it +..?",
    "xxx [=! whispers] (.) is [?] there +//. [+ gram] [+ jar]",
    "gonna [: going to] go [= home] [!] .",
]
PIECES = """the | boy | fell | &-um | &+st | xxx | a_lot | 74 | , | (.) | (2.5) | &=coughs | 0is
| [: fell] | [:: a b] | [: 3 +] | [*] | [* p:w] | [= it] | [?] | [/] | [//] | [e] | [x 2]
| <the boy> [* s] | <he (.) is> [//] | <so is> [: was] | [+ gram]""".split("|")


def chat(folder, lines):
    tiers = "".join(f"*PAR:\t{line}\n" for line in lines)
    return write(folder / "own.cha", f"{HEADERS}{tiers}@End\n")


def valid_export(analysis, folder):
    text = exported(analysis, "chat", folder).read_text("utf-8")
    CHATFile.parse(text)  # TalkBank's validator raises on any error.
    return [line[6:] for line in text.splitlines() if line.startswith("*PAR")]


def test_the_lines_come_back_as_they_were_written(tmp_path):
    stored = analysis_json.dumps(clinic.analyze(chat(tmp_path, LINES), count_marks=True))
    assert valid_export(analysis_json.loads(stored), tmp_path) == LINES


def test_the_codes_stay_under_the_taggers_tags_and_utterances(tmp_path):
    written = " ".join(valid_export(clinic.analyze(chat(tmp_path, LINES)), tmp_path))
    for code in ("falled [: fell] [* m:=ed]", "(1.5)", "the +...", "+//. [+ gram] [+ jar]"):
        assert code in written


def test_a_retyped_word_loses_what_was_said_of_its_spelling(tmp_path):
    analysis = clinic.analyze(chat(tmp_path, LINES[:1]))
    fixed = Editor(Editor(analysis).rewrite([2], "fell")).rewrite([5], "chair.")
    assert valid_export(fixed, tmp_path) == ["the boy fell off the (.) chair ."]


def test_a_filler_can_have_no_replacement(tmp_path):
    analysis = clinic.analyze(chat(tmp_path, ["wel [: well] it fell ."]))
    assert valid_export(Editor(analysis).mark_edit_term([0]), tmp_path) == [
        "&-wel [= well] it fell ."
    ]


@pytest.mark.parametrize("seed", range(4))
def test_codes_in_any_order_give_a_valid_export_with_the_same_counts(tmp_path, seed):
    dice = random.Random(seed)
    lines = [
        " ".join(["so", *dice.choices(PIECES, k=8), "it", dice.choice([".", "+...", "+/."])])
        for _ in range(40)
    ]
    analysis = read(chat(tmp_path, [" ".join(line.split()) for line in lines]))
    valid_export(analysis, tmp_path)
    back = read(exported(analysis, "chat", tmp_path))
    for name in ("words", "utterances", "edit_terms", "repeats", "substitutions"):
        assert counts(back, name) == counts(analysis, name)
