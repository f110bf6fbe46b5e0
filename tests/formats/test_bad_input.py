"""Whatever a file holds, the answer is a result or a message."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clinic
from clinic.core.errors import InputError
from clinic.formats.captions import reader as subtitles
from clinic.formats.chat import reader as chat
from clinic.formats.document import Document
from clinic.formats.tables import reader as word_table
from clinic.formats.text import number, seconds
from clinic.formats.typed import reader as typed
from tests.builders import write


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "", "empty"),
        ("a.txt", "just some prose\n", "begin each with its speaker"),
        ("a.csv", "a,b\n1,2\n", "no header row"),
        ("a.csv", "speaker,start,end,word\nP,soon,2,hi\n", 'row 2: "start" is not a time'),
        ("a.csv", "speaker,start,end,word\nP,3,2,hi\n", "ends before"),
        ("a.csv", "speaker,text\nP,well, yes\n", "row 2 has more cells"),
        ("a.json", "{", "not valid JSON"),
        ("a.json", "[" * 100_000, "damaged"),
        ("a.json", '{"language": "ja", "segments": []}', "can't be analysed"),
        ("a.cha", "@Languages:\tjpn\n*PAR:\thai .", "can't be analysed"),
        ("a.cha", "*PAR:\t" + "<" * 99, "nest more than"),
        ("a.cha", "*PAR:\tno [x 99999] .", "more than 100 words"),
        ("a.cha", "*PAR:\t&=laughs .", "no spoken words"),
        ("a.vtt", "WEBVTT\n\n0:1 --> 0:2\nhello\n", "times"),
        ("a.TextGrid", "hello", "not a TextGrid"),
        ("a.eaf", "<a>", "damaged"),
        ("a.docx", "hello", "damaged"),
        ("a.xlsx", "hello", "damaged"),
        ("a.rttm", "SPEAKER a 1 0 1 <NA> <NA> P", "need their recording"),
        ("a.mp3", "hello", "not an audio or video file"),
    ],
    ids=lambda value: value[:20],
)
def test_the_message_names_the_file_and_the_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        clinic.analyze(write(tmp_path / name, text))


def test_a_missing_or_oversized_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        clinic.analyze(tmp_path / "a.txt")
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(101_000_000)
    with pytest.raises(InputError, match="limit of 100 MB"):
        clinic.analyze(tmp_path / "a.txt")


def soup(pieces):
    return st.lists(st.sampled_from(pieces.split("|")) | st.text(max_size=2), max_size=40).map(
        "".join
    )


def check(read):
    """The readers are called directly, since `read_drafts` would hide a traceback."""
    with suppress(InputError):
        drafts = read()
        document = Document.of(list(drafts.values()) if isinstance(drafts, dict) else [drafts])
        assert document.transcript.streams
        assert document.marks is None or len(document.marks) == len(document.transcript.words)


@settings(max_examples=500)
@given(
    soup(
        "\n*PAR:\t|\n*INV:\t|\n%wor:\t|\n@Participants:\t| |a |a |b |<|>|[/] |[//] |[/-] |[x 3] |"
        "[|]|&-um |&+s |&*INV:yes |&*:|xxx |.|,|?|\x151_2\x15|\x159_2\x15|(.)|0|+...|_|@"
    )
)
def test_chat_has_no_traceback(text):
    check(lambda: chat.parse("*PAR:\t" + text))


@settings(max_examples=500)
@given(soup("\nP: |\nD; |\n| |a |a |uh |[ |] |( |) |+ |{F |} |/ |00:12 |<|>|--|:"))
def test_typed_turns_have_no_traceback(text):
    check(lambda: typed.parse("P: " + text))


@settings(max_examples=300)
@given(soup('\n|\nP,1,2,a|,|,|;|"|P|1|2.5|1:02|-3|1e99|a b|nan'))
def test_tables_have_no_traceback(tmp_path, text):
    check(
        lambda: word_table.read_speech_table(
            write(tmp_path / "a.csv", "speaker,start,end,word\n" + text)
        )
    )


@settings(max_examples=300)
@given(soup("\n|\n\n|1|\n00:00:01.000 --> 00:00:02.000\n|00:99:01.0| --> |<v P>|<v |</v>|P: |a "))
def test_subtitles_have_no_traceback(tmp_path, text):
    check(lambda: subtitles.read_captions(write(tmp_path / "a.vtt", "WEBVTT\n\n" + text)))


def test_numbers_and_times_as_people_write_them():
    assert list(map(number, ["1,062.5", "1.062,5", " 62,5", "NA"])) == [1062.5, 1062.5, 62.5, None]
    assert list(map(seconds, ["1:02.5", "00:01:02,500", "62.5 s"])) == [62.5] * 3
