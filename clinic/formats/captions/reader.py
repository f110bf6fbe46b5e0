"""WebVTT and SRT, with speakers as Teams (`<v Name>`), Zoom (`Name:`) or television writes them."""

import html
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.formats.captions.cues import Cue, split_cues
from clinic.formats.document import Draft, Passage
from clinic.formats.labels.openings import OWN_LINE, find_openings, key_of, recurring_speakers
from clinic.formats.labels.passages import assign_speakers, read_inner_labels, read_leading_labels
from clinic.formats.speech_rate import check_rate
from clinic.formats.text import read_text, tidy_spaces
from clinic.formats.wording import is_boilerplate, is_capitalised, is_heading, is_name, mostly

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_CUE_TAG = re.compile(r"</?(?:[biuv]|c|font|lang|ruby|rt|\d[\d:.]+)(?:[.\s][^<>]*)?>|\{\\[^{}]*}")
_HIGHLIGHT = re.compile(r"<(?:u|b|font\s[^<>]*|c\.[^<>]*)>")
_CHEVRONS = re.compile(r">{2,}")
_DASH = re.compile(r"[-–—‐](?![-\d])\s*")
_FEWEST_GROWING = 3  # Captions that each repeat the one before. Fewer may be a false start.


def read_captions(path: Path) -> Draft:
    """Read a WebVTT or SRT file, and find who speaks in each caption."""
    omissions = Omissions()
    cues = [cue for cue in split_cues(read_text(path), omissions) if cue.lines]
    cues = _without_rolled_lines(_without_highlights(cues, omissions), omissions)
    _check_not_growing(cues)
    pieces: list[Passage] = []
    marks: dict[int, str] = {}  # Of a change of speaker, by the index of the piece that follows.
    for cue in cues:
        has_speaker = ":" in cue.lines[0] or "<v" in cue.lines[0]
        if not has_speaker and is_boilerplate(_plain(cue.lines)):
            omissions.add("captions that are remarks", cue.place)
            continue
        for mark, piece in _split_voices(cue):
            if mark:
                marks[len(pieces)] = mark
            pieces.append(piece)

    if any(piece.speaker for piece in pieces):
        layout = "captions with <v Name> for the speaker"
    elif labelled := read_leading_labels(pieces) or _with_name_lines(pieces):
        layout, pieces = "captions that begin with the speaker's name", labelled
    elif _takes_turns(pieces, marks):
        layout, pieces = "captions of two speakers who take turns", _alternating(pieces, marks)
        reason = "marks for a change of speaker, by which two speakers were taken to alternate"
        for index in sorted(marks):
            omissions.add(reason, pieces[index].place)
    else:
        layout = "captions that name no speaker"
    passages = assign_speakers(_join_lines(pieces, marks), omissions)
    check_rate(passages)
    return Draft.of_passages(read_inner_labels(passages)).with_account(layout, omissions)


def _plain(lines: list[str]) -> str:
    return " ".join(_CUE_TAG.sub("", " ".join(lines)).split())


def _without_highlights(cues: list[Cue], omissions: Omissions) -> list[Cue]:
    """Keep once a caption that Whisper shows again for each word, with that word underlined."""

    def highlight(cue: Cue) -> int | None:
        text = " ".join(cue.lines)
        match = _HIGHLIGHT.search(text)
        return len(_plain([text[: match.start()]])) if match else None

    shown = [(_plain(cue.lines), highlight(cue)) for cue in cues]
    marked = [(text, at) for text, at in shown if at is not None]
    if not any(a == b and first < second for (a, first), (b, second) in pairwise(marked)):
        return cues
    kept: list[Cue] = []
    last_text, reached = None, -1
    for cue, (text, at) in zip(cues, shown, strict=True):
        # Where the highlight goes back, the same words were said again.
        if text == last_text and (at is None or at > reached):
            kept[-1].end = cue.end
            omissions.add("captions that repeat the one before to highlight a word", cue.place)
        else:
            kept.append(cue)
            last_text, reached = text, -1
        reached = reached if at is None else at
    return kept


def _without_rolled_lines(cues: list[Cue], omissions: Omissions) -> list[Cue]:
    """Drop the lines that YouTube and live captions show again, above the next one."""
    rolled = [_plain(a.lines[-1:]) == _plain(b.lines[:1]) for a, b in pairwise(cues)]
    if not mostly(rolls for rolls, cue in zip(rolled, cues[1:], strict=True) if len(cue.lines) > 1):
        return cues
    kept = cues[:1]
    for rolls, cue in zip(rolled, cues[1:], strict=True):
        if rolls:
            omissions.add("lines that roll on from the caption before", cue.place)
        if lines := cue.lines[1:] if rolls else cue.lines:
            kept.append(Cue(cue.start, cue.end, cue.place, lines))
    return kept


def _check_not_growing(cues: list[Cue]) -> None:
    """Refuse captions that are built up word by word, which would be counted as repeats."""
    texts = [_plain(cue.lines) for cue in cues]
    grown = [n for n, (a, b) in enumerate(pairwise(texts), 1) if b.startswith(a + " ")]
    if len(grown) >= _FEWEST_GROWING and 2 * len(grown) >= len(cues):
        raise InputError(
            f"{cues[grown[0]].place}: most captions repeat the one before and add to it; "
            "export the finished captions"
        )


def _split_voices(cue: Cue) -> Iterator[tuple[str, Passage]]:
    """List each line of each voice, with the mark for a change of speaker that it has, if any."""
    parts = ["", *_VOICE.split("\n".join(cue.lines))]
    for voice, text in zip(parts[::2], parts[1::2], strict=True):
        mark = ""
        for line in html.unescape(_CUE_TAG.sub("", text)).split("\n"):
            for index, piece in enumerate(map(tidy_spaces, _CHEVRONS.split(line))):
                if index:
                    mark = ">>"
                elif dash := _DASH.match(piece):
                    mark, piece = "-", piece[dash.end() :]
                if piece:
                    speaker = html.unescape(voice).strip()
                    yield mark, Passage(speaker, piece, cue.start, cue.end, cue.place)
                    mark = ""


def _with_name_lines(pieces: list[Passage]) -> list[Passage] | None:
    """Take speakers from captions' first lines that are a name alone. Else return None."""
    captions = [list(lines) for _, lines in groupby(pieces, key=lambda piece: piece.place)]
    openings = find_openings(OWN_LINE, [lines[0].text for lines in captions])
    openings = [
        opening if opening and len(lines) > 1 and _may_be_name(opening.label) else None
        for opening, lines in zip(openings, captions, strict=True)
    ]
    labels = [opening.label if opening else "" for opening in openings]
    speakers = recurring_speakers(openings)
    is_usual = mostly(labels)
    if not speakers or not (is_usual or key_of(labels[0]) in speakers):
        return None
    labelled = []
    for label, (first, *rest) in zip(labels, captions, strict=True):
        if key_of(label) in speakers or (label and is_usual):
            labelled += [first._replace(speaker=label, text=""), *rest]
        elif label:
            raise InputError(
                f"{first.place}: its first line may be a speaker or speech; end a name with a colon"
            )
        else:
            labelled += [first, *rest]
    return labelled


def _may_be_name(label: str) -> bool:
    return is_name(label) or (is_heading(label) and is_capitalised(label))


def _takes_turns(pieces: list[Passage], marks: dict[int, str]) -> bool:
    """True if every change of speaker is marked. Films have dashes only within a caption."""
    if not marks or ">>" in marks.values():
        return bool(marks)
    firsts = {0} | {n for n, (a, b) in enumerate(pairwise(pieces), 1) if a.place != b.place}
    within = sorted(marks.keys() - firsts)
    if within and not firsts <= marks.keys():
        raise InputError(
            f"{pieces[within[0]].place}: its dashes show several speakers, but not who says the "
            'other captions; begin each turn with its speaker, as in "P: Hello"'
        )
    return len(marks) > 1


def _alternating(pieces: list[Passage], marks: dict[int, str]) -> list[Passage]:
    named, turn = [], 0
    for index, piece in enumerate(pieces):
        if index and index in marks:
            turn += 1
        named.append(piece._replace(speaker=f"Speaker {turn % 2 + 1}"))
    return named


def _join_lines(pieces: list[Passage], marks: dict[int, str]) -> list[Passage]:
    """Make one passage for each speaker in a caption. A marked change must name who takes over."""
    is_named = any(piece.speaker for piece in pieces)
    groups: list[list[Passage]] = []
    for index, piece in enumerate(pieces):
        first = groups[-1][0] if groups and groups[-1][0].place == piece.place else None
        takes_over = marks.get(index) == ">>" or (index in marks and first is not None)
        if is_named and takes_over and not piece.speaker:
            raise InputError(f"{piece.place}: another speaker takes over, but is not named")
        if first and piece.speaker in ("", first.speaker):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [group[0]._replace(text=" ".join(piece.text for piece in group)) for group in groups]
