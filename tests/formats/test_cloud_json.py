"""One synthetic conversation in the JSON of each cloud recogniser."""

import json
from itertools import groupby

import pytest

from clinic.core.errors import InputError
from clinic.core.transcript import Span
from clinic.formats.document import Document
from tests.formats.conversations import omitted, read_as, turns_of

# The speaker's number, the start and end in seconds, the word, and the punctuation after it.
WORDS = [
    (0, 0.5, 0.75, "Any", ""),
    (0, 0.75, 1.25, "falls", "?"),
    (1, 2.0, 2.5, "Um", ","),
    (1, 2.75, 3.0, "one", ""),
    (1, 3.0, 3.25, "one", "."),
    (0, 4.0, 4.5, "Right", "."),
]
TURNS = [list(words) for _, words in groupby(WORDS, key=lambda word: word[0])]
CHANNELS = [[word for word in WORDS if word[0] == channel] for channel in (0, 1)]


def assemblyai(key="speaker", names="AB"):
    words = [
        {"text": w + p, "start": int(a * 1000), "end": int(b * 1000), "confidence": 0.9}
        | {"speaker": None, key: names[s]}
        for s, a, b, w, p in WORDS
    ]
    return {"text": "", "language_code": "en_us", "words": words, "utterances": None}


def deepgram(channels=(WORDS,)):
    def word(speaker, start, end, text, mark):
        item = {"word": text.lower(), "punctuated_word": text + mark, "start": start, "end": end}
        return item | {"speaker": speaker if len(channels) == 1 else 0}

    results = [{"alternatives": [{"words": [word(*each) for each in own]}]} for own in channels]
    return {"metadata": {}, "results": {"channels": results}}


def amazon_items(words, *, labelled=False):
    items = []
    for speaker, start, end, text, mark in words:
        label = {"speaker_label": f"spk_{speaker}"} if labelled else {}
        times = {"start_time": str(start), "end_time": str(end)}
        items.append({"type": "pronunciation", "alternatives": [{"content": text}]} | times | label)
        if mark:
            items.append({"type": "punctuation", "alternatives": [{"content": mark}]} | label)
    return items


def amazon(**results):
    return {"jobName": "a", "results": {"transcripts": [{"transcript": ""}], **results}}


def amazon_with_segments():
    segments = [
        {"items": [{"start_time": str(w[1]), "speaker_label": f"spk_{w[0]}"} for w in turn]}
        for turn in TURNS
    ]
    return amazon(items=amazon_items(WORDS), speaker_labels={"segments": segments})


def rev():
    def elements(_, start, end, text, mark):
        word = {"type": "text", "value": text, "ts": start, "end_ts": end}
        return [word, *({"type": "punct", "value": each} for each in mark + " ")]

    monologues = [
        {"speaker": turn[0][0], "elements": [item for word in turn for item in elements(*word)]}
        for turn in TURNS
    ]
    return {"monologues": monologues}


def elevenlabs(words=WORDS):
    items = []
    for speaker, start, end, text, mark in words:
        who = {"speaker_id": f"speaker_{speaker}"}
        items.append({"type": "word", "text": text + mark, "start": start, "end": end} | who)
        items.append({"type": "spacing", "text": " ", "start": end, "end": end} | who)
    items.append({"type": "audio_event", "text": "(door slams)", "start": 5, "end": 6} | who)
    return {"language_code": "eng", "text": "", "words": items}


def elevenlabs_export():
    segments = []
    for turn in TURNS:
        words = [{"text": w + p, "start_time": a, "end_time": b} for _, a, b, w, p in turn]
        words.append({"text": "(door slams)", "start_time": turn[-1][2], "end_time": turn[-1][2]})
        speaker = {"id": f"speaker_{turn[0][0]}", "name": ["Ann", None][turn[0][0]]}
        text = " ".join(word["text"] for word in words)
        segments.append({"text": text, "speaker": speaker, "words": words})
    return {"language_code": "eng", "segments": segments}


BY_CHANNEL = ("Channel 1", "Channel 2")
FILES = {
    "AssemblyAI": (assemblyai(), ("Speaker A", "Speaker B")),
    "AssemblyAI's channels": (assemblyai("channel", "12"), ("Speaker 1", "Speaker 2")),
    "AssemblyAI, saved again": (
        json.loads(json.dumps(assemblyai()), parse_int=float),
        ("Speaker A", "Speaker B"),
    ),
    "Deepgram": (deepgram(), ("Speaker 0", "Speaker 1")),
    "Deepgram's channels": (deepgram(CHANNELS), BY_CHANNEL),
    "Amazon": (amazon(items=amazon_items(WORDS, labelled=True)), ("spk_0", "spk_1")),
    "Amazon's segments": (amazon_with_segments(), ("spk_0", "spk_1")),
    "Amazon's channels": (
        amazon(channel_labels={"channels": [{"items": amazon_items(own)} for own in CHANNELS]}),
        BY_CHANNEL,
    ),
    "Rev": (rev(), ("Speaker 0", "Speaker 1")),
    "ElevenLabs": (elevenlabs(), ("speaker_0", "speaker_1")),
    "ElevenLabs' channels": ({"transcripts": list(map(elevenlabs, CHANNELS))}, BY_CHANNEL),
    "ElevenLabs' export": (elevenlabs_export(), ("Ann", "speaker_1")),
}


@pytest.fixture
def read(tmp_path):
    return lambda content: read_as(tmp_path, "a.json", json.dumps(content))


@pytest.mark.parametrize("service", FILES)
def test_each_word_has_its_speaker_and_its_times_in_seconds(read, service):
    content, names = FILES[service]
    words = Document.of([read(content)]).transcript.words
    assert [(word.speaker, word.start, word.end, word.text) for word in words] == [
        (names[speaker], start, end, text + mark) for speaker, start, end, text, mark in WORDS
    ]


def test_speech_that_rev_could_not_make_out_is_no_pause(read):
    content = rev()
    unknown = {"type": "unknown", "value": "<inaudible>", "ts": 3.25, "end_ts": 3.75}
    content["monologues"][1]["elements"].append(unknown)
    assert read(content).unintelligible == [Span(3.25, 3.75, "Speaker 1")]


def test_without_diarisation_there_is_one_speaker(read):
    draft = read(amazon(items=amazon_items(WORDS)))
    assert turns_of(draft) == [("Unnamed", "Any falls? Um, one one. Right.")]


def test_a_recogniser_that_was_set_to_drop_fillers_says_so(read):
    (reason,) = omitted(read(assemblyai() | {"disfluencies": False}))
    assert "filled pauses" in reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (assemblyai() | {"language_code": "ja"}, "can't be analysed"),
        (amazon(items=amazon_items(WORDS), language_code="th-TH"), "can't be analysed"),
        (deepgram([WORDS * 2] * 2), "two channels have the same words"),
        ({"segments": [{"text": "Hi", "speaker": {"voice": 3}}]}, "segment 1: its speaker"),
    ],
)
def test_what_would_give_wrong_numbers_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
