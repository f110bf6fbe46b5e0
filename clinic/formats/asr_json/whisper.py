"""JSON with segments, as Whisper, WhisperX, OpenAI's service and ElevenLabs' export write it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from clinic.core.account import Omissions
from clinic.core.errors import InputError, NotATranscriptError
from clinic.formats.asr_json.values import Item, are_items, mark_event, read_speaker, read_time
from clinic.formats.document import Draft, Passage
from clinic.formats.labels.passages import assign_speakers
from clinic.formats.limits import WordCounter, check_words
from clinic.formats.speech_rate import check_rate
from clinic.languages.segmenting import segment as split_chinese


def read_segments(whole: Item) -> Draft:
    """Read JSON with segments, and their words' times where it has them."""
    segments = _segments(whole)
    counter = WordCounter()
    for item in segments:
        counter.add(str(item.get("text", "")))
    check_words(sum(len(segment.get("words") or []) for segment in segments))
    wholes = [_passage(segment, "", f"segment {n}") for n, segment in enumerate(segments, 1)]
    items = [segment.get("words") or [] for segment in segments]
    if not any(items) and are_items(whole.get("words")) and wholes:
        items = _share_out(whole["words"], wholes)
    pieces = [
        [_passage(item, segment.speaker, segment.place) for item in own]
        for segment, own in zip(wholes, items, strict=True)
    ]
    # Whisper begins each word with a space, and so shows which pieces belong together.
    is_spaced = any(p.text[:1] == " " and p.text.strip() for own in pieces for p in own[1:])
    omissions, passages = Omissions(), []
    for segment, own in zip(wholes, pieces, strict=True):
        # A segment may lack words while others have them; its own then stay untimed.
        words = _words(segment, own, is_spaced, omissions) if own else []
        passages += [word._replace(text=mark_event(word.text)) for word in words] or [segment]
    spoken = [passage for passage in passages if passage.text.strip()]
    passages = assign_speakers(spoken, omissions, names_all=True)
    check_rate(passages)
    layout = "segments with timed words" if any(pieces) else "segments"
    return Draft.of_passages(passages, timed_words=any(pieces)).with_account(layout, omissions)


def _segments(whole: Item) -> list[Item]:
    segments = whole.get("segments")
    if not segments and isinstance(whole.get("text"), str) and are_items(whole.get("words")):
        return [{"text": whole["text"]}]  # OpenAI's, when only word times were asked for.
    if not are_items(segments):
        raise NotATranscriptError('not a known recogniser\'s JSON: it has no "segments" list')
    if segments and not any(key in each for each in segments for key in ("text", "word", "words")):
        raise NotATranscriptError('not a known recogniser\'s JSON: its segments have no "text"')
    for n, segment in enumerate(segments, 1):
        if not are_items(segment.get("words") or []) or not {"text", "word", "words"} & {*segment}:
            raise InputError(f'segment {n}: it has no "text", or no list of "words"')
    return segments


def _passage(item: Item, speaker: str, place: str) -> Passage:
    own = read_speaker(item.get("speaker", item.get("speaker_id")), place)
    text = item.get("word", item.get("text"))
    start, end = (
        read_time(item.get(key, item.get(f"{key}_time")), place) for key in ("start", "end")
    )
    return Passage(own or speaker, "" if text is None else str(text), start, end, place)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _share_out(words: list[Item], segments: Sequence[Passage]) -> list[list[Item]]:
    """Give each word to the segment that has it, where OpenAI lists the words apart."""
    pieces = [_passage(word, "", '"words"') for word in words]
    in_words, in_segments = ([_letters(p.text) for p in each] for each in (pieces, segments))
    starts: list[float]
    middles: list[float]
    if "".join(in_words) == "".join(in_segments):
        starts = [0, *accumulate(map(len, in_segments[:-1]))]
        middles = [end - 0.5 for end in accumulate(map(len, in_words))]
    else:
        starts = [segment.start or 0 for segment in segments]
        middles = [((piece.start or 0) + (piece.end or 0)) / 2 for piece in pieces]
    shared: list[list[Item]] = [[] for _ in segments]
    for word, middle in zip(words, middles, strict=True):
        shared[max(0, bisect_right(starts, middle) - 1)].append(word)
    return shared


def _words(
    segment: Passage, pieces: list[Passage], is_spaced: bool, omissions: Omissions
) -> list[Passage]:
    """Find a segment's words. Its text shows where they begin, and its pieces when."""
    if _letters(segment.text) == _letters("".join(piece.text for piece in pieces)):
        return list(_timed_tokens(segment, pieces))
    if segment.text.strip():
        omissions.add("a segment's text, where its timed words say otherwise", segment.place)
    words = pieces[:1]
    for piece in pieces[1:]:
        if is_spaced and not piece.text.startswith(" "):
            words[-1] = words[-1]._replace(text=words[-1].text + piece.text, end=piece.end)
        else:
            words.append(piece)
    return words


def _timed_tokens(segment: Passage, pieces: list[Passage]) -> Iterator[Passage]:
    """Time each word of the text, from the piece of its first letter to that of its last."""
    ends = list(accumulate(len(_letters(piece.text)) for piece in pieces))
    groups: list[tuple[list[str], int, int]] = []
    reached = 0
    for token in (word for piece in segment.text.split() for word in split_chinese(piece)):
        first = bisect_right(ends, reached)
        reached += len(_letters(token))
        last = bisect_right(ends, reached - 1)
        # Punctuation, and words within one piece or one note, have no times of their own.
        is_in_note = bool(groups) and _is_open(groups[-1][0][0], groups[-1][0][-1])
        if groups and (not _letters(token) or first <= groups[-1][2] or is_in_note):
            groups[-1][0].append(token)
            groups[-1] = (groups[-1][0], groups[-1][1], last)
        elif _letters(token):
            groups.append(([token], first, last))
    for tokens, first, last in groups:
        yield pieces[first]._replace(text=" ".join(tokens), end=pieces[last].end)


def _is_open(first: str, last: str) -> bool:
    return first[0] in "[(" and "]" not in last and ")" not in last
