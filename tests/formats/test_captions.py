"""Subtitles and recognisers' JSON."""

import json

import pytest

from clinic.core.errors import InputError
from clinic.formats.labels.passages import NOBODYS
from tests.formats.conversations import omitted, read_as, turns_of


def vtt(*texts):
    cues = (f"00:{2 * n:02}.000 --> 00:{2 * n + 2:02}.000\n{t}\n" for n, t in enumerate(texts))
    return "WEBVTT\n\n" + "\n".join(cues)


@pytest.mark.parametrize(
    ("texts", "turns"),
    [
        (
            ["D: Well?", "Go on.", "P: I fell", "down."],
            [("D", "Well? Go on."), ("P", "I fell down.")],
        ),
        (
            ["Ann Lee\nWell?", "Tom\nI fell\ndown.", "Ann Lee\nWhere?"],
            [("Ann Lee", "Well?"), ("Tom", "I fell down."), ("Ann Lee", "Where?")],
        ),
        (
            ["Speaker 1\nWell?", "Go on.", "Do.", "Please.", "Speaker 2\nNo."],
            [("Speaker 1", "Well? Go on. Do. Please."), ("Speaker 2", "No.")],
        ),
        (["Well\nI fell", "Well\nI did"], [("Unnamed", "Well I fell Well I did")]),
        (["- D: Well?\n- P: I fell."], [("D", "Well?"), ("P", "I fell.")]),
        (["[Ann Lee] Well?", "[Tom] [sighs] No."], [("Ann Lee", "Well?"), ("Tom", "No.")]),
        (["D: Well?", "P: I said\nthis: no."], [("D", "Well?"), ("P", "I said this: no.")]),
        (["Well? &gt;&gt; I", "fell."], [("Speaker 1", "Well?"), ("Speaker 2", "I fell.")]),
        (["- Well?", "- I fell."], [("Speaker 1", "Well?"), ("Speaker 2", "I fell.")]),
        (["[Music] So it", "(Laughs) went: bang"], [("Unnamed", "So it went: bang")]),
        (["No.", "No.", "78", "<u>No.</u>", "<u>No.</u>"], [("Unnamed", "No. No. 78 No. No.")]),
        (
            ["<u>I</u> fell", "I fell", "I <u>fell</u>", "<u>I</u> fell", "I <u>fell</u>"],
            [("Unnamed", "I fell I fell")],
        ),
        (
            [" \nI<00:00:00.500><c> keep</c>", "I keep\n ", "I keep\nI keep", "I keep\nlosing it"],
            [("Unnamed", "I keep I keep losing it")],
        ),
    ],
)
def test_captions(tmp_path, texts, turns):
    assert turns_of(read_as(tmp_path, "a.vtt", vtt(*texts))) == turns


def test_where_every_caption_is_named_one_that_is_not_is_nobodys(tmp_path):
    draft = read_as(tmp_path, "a.vtt", vtt("D: Well?", "D: Go on.", "Um.", "P: I fell."))
    assert turns_of(draft) == [("D", "Well? Go on."), ("P", "I fell.")]
    assert omitted(draft) == {NOBODYS: ["line 9"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (vtt("D: Well?\n\nI fell.", "D: Oh."), "line 6: it is in no caption"),
        (vtt("D: Well?", ">> I fell.", "D: Oh."), "line 6: another speaker takes over"),
        (vtt("- Well?\n- I fell.", "It hurt."), "line 3: its dashes show several speakers"),
        (vtt("I", "I keep", "I keep losing", "I keep losing it"), "line 6: most captions repeat"),
        ("00:00.000 --> 00:00.010\nI keep losing it\n", "24,000 words a minute"),
    ],
)
def test_doubtful_captions_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_as(tmp_path, "a.vtt", text)


def timed(*words):
    return [{"word": word, "start": n / 2, "end": (n + 1) / 2} for n, word in enumerate(words)]


@pytest.mark.parametrize(
    "content",
    [
        {"text": "Uh-huh, I fell.", "words": timed("Uh", "huh", "I", "fell")},
        {"segments": [{"words": timed(" Uh", "-huh,", " I", " fell.")}]},
        {
            "segments": [{"text": " Uh-huh,"}, {"text": " I fell."}],
            "words": timed("Uh", "huh", "I", "fell"),
        },
    ],
)
def test_a_recognisers_pieces_become_whole_timed_words(tmp_path, content):
    words = read_as(tmp_path, "a.json", json.dumps(content)).words
    assert [(w.text, w.start, w.end) for w in words] == [
        ("Uh-huh,", 0, 1),
        ("I", 1, 1.5),
        ("fell.", 1.5, 2),
    ]


def test_a_segment_that_diarisation_missed_is_nobodys(tmp_path):
    segments = [{"speaker": "A", "text": "Well?"}, {"text": "Um."}, {"speaker": "B", "text": "No."}]
    draft = read_as(tmp_path, "a.json", json.dumps(segments))
    assert turns_of(draft) == [("A", "Well?"), ("B", "No.")]
    assert omitted(draft) == {NOBODYS: ["segment 2"]}
