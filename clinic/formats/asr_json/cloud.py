"""The JSON of AssemblyAI, Deepgram, Amazon Transcribe, Rev and ElevenLabs' API.

Each service's function returns the timed words of each sound channel, or None if the JSON has
another shape. ElevenLabs' web export has segments, and is read as Whisper's are.
"""

from collections.abc import Callable, Iterable

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.formats.asr_json.values import (
    Item,
    are_items,
    mark_event,
    read_speaker,
    read_time,
)
from clinic.formats.document import Draft, Passage
from clinic.formats.labels.passages import assign_speakers
from clinic.formats.limits import check_words
from clinic.formats.speech_rate import check_rate

Channel = list[Passage]

_LONGEST_CODE = 2  # Characters, as in AssemblyAI's "A" and "1B" or Deepgram's "0".
_ITEMS_PER_WORD = 3  # At most: some services list spaces and punctuation too.
_FEWEST_COPIED_WORDS = 10  # Two people may well both say only "Hello".


def read_cloud(whole: Item) -> Draft | None:
    """Read the JSON of one of these services. None if it is none of theirs."""
    for service, read_channels in _SERVICES.items():
        if (channels := read_channels(whole)) is None:
            continue
        omissions = Omissions()
        if whole.get("disfluencies") is False:
            omissions.add("filled pauses, which the recogniser was set to leave out")
        words = assign_speakers(_join_channels(channels), omissions, names_all=True)
        check_rate(words)
        draft = Draft.of_passages(words, timed_words=True)
        return draft.with_account(f"the timed words of {service}", omissions)
    return None


def _word(number: int, text: object, start: object, end: object, speaker: object) -> Passage:
    check_words(number // _ITEMS_PER_WORD)
    place = f"item {number}"
    name = read_speaker(speaker, place)
    if 0 < len(name) <= _LONGEST_CODE:
        name = f"Speaker {name}"  # A bare "A" would pass for the label of an answer.
    said = mark_event(str(text or "")).strip()
    return Passage(name, said, read_time(start, place), read_time(end, place), place)


def _attach_punctuation(items: Iterable[Passage]) -> Channel:
    """Join each item that has no letter or digit to the word before it."""
    words: Channel = []
    for item in items:
        if any(character.isalnum() for character in item.text):
            words.append(item)
        elif words:
            words[-1] = words[-1]._replace(text=words[-1].text + item.text)
    return words


def _join_channels(channels: list[Channel]) -> list[Passage]:
    """List the words of all channels. Speaker 0 of one channel is not speaker 0 of another."""
    spoken = {
        n: words for n, items in enumerate(channels, 1) if (words := _attach_punctuation(items))
    }
    texts = [tuple(word.text for word in words) for words in spoken.values()]
    if any(len(text) >= _FEWEST_COPIED_WORDS and texts.count(text) > 1 for text in texts):
        raise InputError(
            "two channels have the same words; transcribe the recording as one channel"
        )
    joined = []
    for number, words in spoken.items():
        has_several_speakers = len({word.speaker for word in words} - {""}) > 1
        for word in words:
            speaker = word.speaker
            if len(spoken) > 1 and not has_several_speakers:
                speaker = f"Channel {number}"
            elif len(spoken) > 1 and speaker:
                speaker = f"Channel {number} {speaker}"
            joined.append(word._replace(speaker=speaker))
    return joined


def _have(items: object, *keys: str) -> bool:
    """True for a list of objects that is not empty, and in which each has all these keys."""
    return are_items(items) and bool(items) and all(key in i for i in items for key in keys)


def _assemblyai(whole: Item) -> list[Channel] | None:
    """Read `words`, whose times are whole milliseconds. Speakers are unique across channels."""
    groups = (whole.get(key) for key in ("utterances", "paragraphs", "sentences", "segments"))
    turns = next((group for group in groups if _have(group, "words")), None) or [whole]
    if not all(are_items(turn.get("words")) for turn in turns):
        return None
    items = [(turn, word) for turn in turns for word in turn["words"]]
    if not _have([word for _, word in items], "text", "start", "end", "confidence"):
        return None
    words = []
    for number, (turn, word) in enumerate(items, 1):
        speaker = word.get("speaker") or turn.get("speaker") or word.get("channel")
        words.append(_word(number, word["text"], word["start"], word["end"], speaker))
    # Other programs use the same keys, with times in seconds and their fractions.
    if any(time is None or time % 1 for word in words for time in (word.start, word.end)):
        return None
    return [[w._replace(start=(w.start or 0) / 1000, end=(w.end or 0) / 1000) for w in words]]


def _deepgram(whole: Item) -> list[Channel] | None:
    """Read the best alternative of each of `results.channels`. Times are seconds."""
    results = whole.get("results")
    if not isinstance(results, dict) or not _have(results.get("channels"), "alternatives"):
        return None
    channels = []
    for channel in results["channels"]:
        items = channel["alternatives"][0]["words"] if channel["alternatives"] else []
        words = []
        for number, item in enumerate(items, 1):
            text = item.get("punctuated_word") or item["word"]
            words.append(_word(number, text, item["start"], item["end"], item.get("speaker")))
        channels.append(words)
    return channels


def _amazon(whole: Item) -> list[Channel] | None:
    """Read `results.items`, or those of each channel. Times are seconds, written as text."""
    results = whole.get("results")
    if not isinstance(results, dict) or not _have(results.get("transcripts"), "transcript"):
        return None
    # Older jobs name a word's speaker only in `speaker_labels`, by the word's start.
    labels = results.get("speaker_labels")
    segments = labels.get("segments", []) if isinstance(labels, dict) else []
    speakers = {i["start_time"]: i["speaker_label"] for each in segments for i in each["items"]}
    channels = []
    for channel in (results.get("channel_labels") or {}).get("channels") or [results]:
        words = []
        for number, item in enumerate(channel["items"], 1):
            start, end = item.get("start_time"), item.get("end_time")
            speaker = item.get("speaker_label") or speakers.get(start)
            words.append(_word(number, item["alternatives"][0]["content"], start, end, speaker))
        channels.append(words)
    return channels


def _rev(whole: Item) -> list[Channel] | None:
    """Read the `elements` of `monologues`. Times are seconds."""
    if not _have(whole.get("monologues"), "elements"):
        return None
    words: Channel = []
    for turn in whole["monologues"]:
        speaker = turn.get("speaker_info") or turn.get("speaker_name") or turn.get("speaker")
        for item in turn["elements"]:
            text = "[unintelligible]" if item.get("type") == "unknown" else item["value"]
            words.append(_word(len(words) + 1, text, item.get("ts"), item.get("end_ts"), speaker))
    return [words]


def _elevenlabs(whole: Item) -> list[Channel] | None:
    """Read `words`, or those of each channel in `transcripts`. Times are seconds."""
    transcripts = whole["transcripts"] if _have(whole.get("transcripts"), "words") else [whole]
    if not any(_have(each.get("words"), "text", "type") for each in transcripts):
        return None
    channels = []
    for transcript in transcripts:
        words = []
        for number, item in enumerate(transcript["words"], 1):
            text = item["text"]
            if item["type"] == "audio_event":
                text = f"[{text.strip('[]() ')}]"
            speaker = item.get("speaker_id", item.get("speakerId"))  # The JavaScript SDK's name.
            words.append(_word(number, text, item.get("start"), item.get("end"), speaker))
        channels.append(words)
    return channels


_SERVICES: dict[str, Callable[[Item], list[Channel] | None]] = {
    "AssemblyAI": _assemblyai,
    "Deepgram": _deepgram,
    "Amazon Transcribe": _amazon,
    "Rev": _rev,
    "ElevenLabs": _elevenlabs,
}
