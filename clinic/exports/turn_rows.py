"""The columns of turns.csv and the cells of its rows, and each word's turn for words.csv."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clinic.core.analysis import Analysis
from clinic.core.transcript import RepairKind, TaggedTranscript
from clinic.dialogue.columns import WordColumns
from clinic.exports.rows import FEATURE_COLUMNS, WORD_COLUMNS, word_rows
from clinic.formats.tables.cells import Cell
from clinic.measures.row import Cells
from clinic.measures.turns import build_timeline

_ROLE_COLUMNS = {
    "role": FEATURE_COLUMNS["role"],
    "role_is_guess": "1 if the roles were guessed from the speech, or are in doubt, else 0.",
}
PLACED_WORD_COLUMNS = {
    **WORD_COLUMNS,
    "turn": "The `turn` in turns.csv that the word is in. Empty for what is no word, such as xxx.",
    "utterance": "Its utterance's order in the visit, from 1.",
    **_ROLE_COLUMNS,
}
TURN_COLUMNS = {
    "recording": FEATURE_COLUMNS["recording"],
    "turn": "Its order in the visit, from 1.",
    "speaker": FEATURE_COLUMNS["speaker"],
    **_ROLE_COLUMNS,
    "takes_floor": "0 for speech wholly during another's, which `turns` doesn't count, else 1.",
    "start": "Seconds. Empty without times.",
    "end": "Seconds. Empty without times.",
    "seconds": "From its start to its end, with any pauses.",
    "gap_before": "Seconds from the end of the speech before it; below 0 for an overlap. Empty "
    "for the first turn, for one that doesn't take the floor, and without `turn_times`.",
    "words": "Its words, with fillers and fragments. No count here includes those left out.",
    "utterances": "The utterances that begin in it.",
    "edit_terms": "Its fillers and asides, in words.",
    "filled_pauses": 'Its "uh" and "um".',
    "repairs": "The repairs whose onsets are in it.",
    **{f"{kind}s": f"The {kind}s among its repairs." for kind in RepairKind},
    "words_left_out": "Its words that no measure counts.",
    "task": "The named task that most of its words are in, if any.",
    "text": "Its words as they were written.",
    "patient": FEATURE_COLUMNS["patient"],
    "visit": FEATURE_COLUMNS["visit"],
}
_DECIMALS = 3


@dataclass
class NumberedTurn:
    """A turn, or something that was said wholly during another's."""

    speaker: str
    words: list[int]
    takes_floor: bool = True
    gap_before: float | None = None


def list_turns(transcript: TaggedTranscript) -> list[NumberedTurn]:
    """List the turns in order. Every word is in exactly one, even if it is left out."""
    columns = WordColumns(transcript)
    positions = np.flatnonzero(columns.is_word)
    timeline = build_timeline(columns, positions)
    turns = [NumberedTurn(turn.speaker, sorted(turn.words)) for turn in timeline.turns]
    turn_of = {word: turn for turn in turns for word in turn.words}
    has_begun, last_end = set[int](), None
    for stretch in timeline.stretches:
        if stretch.words and stretch.words[0] not in turn_of:
            turns.append(NumberedTurn(stretch.speaker, sorted(stretch.words), takes_floor=False))
            turn_of |= dict.fromkeys(stretch.words, turns[-1])
        elif stretch.words and (turn := turn_of[stretch.words[0]]).words[0] not in has_begun:
            has_begun.add(turn.words[0])
            turn.gap_before = None if last_end is None else stretch.start - last_end
        last_end = max(last_end or 0, stretch.end)
    # Words without times, at the very start or end, join their neighbour's turn if they can.
    spoken = positions.tolist()
    first_placed = next(n for n, word in enumerate(spoken) if word in turn_of)
    for order in (spoken[first_placed::-1], spoken[first_placed:]):
        turn = turn_of[order[0]]
        for word in order:
            if word not in turn_of:
                if transcript.words[word].speaker != turn.speaker:
                    turns.append(turn := NumberedTurn(transcript.words[word].speaker, []))
                turn.words = sorted([*turn.words, word])
                turn_of[word] = turn
            turn = turn_of[word]
    return sorted(turns, key=lambda turn: turn.words[0])


def placed_word_rows(analysis: Analysis) -> Iterator[Cells]:
    """Yield an analysis's rows of words.csv, each with its turn, utterance and role."""
    transcript = analysis.transcript
    turn_of = _numbers_by_word([turn.words for turn in list_turns(transcript)])
    utterance_of = _numbers_by_word(transcript.utterances)
    roles = {name: _role_cells(analysis, name) for name in analysis.roles}
    for position, row in enumerate(word_rows(analysis)):
        place = {"turn": turn_of.get(position), "utterance": utterance_of.get(position)}
        yield {**row, **place, **roles.get(transcript.words[position].speaker, {})}


def turn_rows(analysis: Analysis) -> Iterator[Cells]:
    """Yield an analysis's rows of turns.csv."""
    transcript, tasks = analysis.transcript, analysis.version.task_names
    words, tags = transcript.words, transcript.tags
    kinds = {repair.onset: repair.kind for repair in transcript.repairs}
    first_words = {utterance[0] for utterance in transcript.utterances}
    for number, turn in enumerate(list_turns(transcript), 1):
        counted = [i for i in turn.words if i not in analysis.left_out]
        edit_terms = [words[i].text for i in counted if tags[i].edit_term]
        repairs = Counter(kinds[i] for i in counted if i in kinds)
        span = transcript.span_of(turn.words)
        yield {
            "recording": analysis.recording,
            "turn": number,
            "speaker": turn.speaker,
            **_role_cells(analysis, turn.speaker),
            "takes_floor": int(turn.takes_floor),
            "start": span.start if span else None,
            "end": span.end if span else None,
            "seconds": round(span.duration, _DECIMALS) if span else None,
            "gap_before": turn.gap_before and round(turn.gap_before, _DECIMALS),
            "words": len(counted),
            "utterances": len(first_words.intersection(counted)),
            "edit_terms": len(edit_terms),
            "filled_pauses": sum(map(transcript.language.is_filled_pause, edit_terms)),
            "repairs": repairs.total(),
            **{f"{kind}s": repairs[kind] for kind in RepairKind},
            "words_left_out": len(turn.words) - len(counted),
            "task": Counter(tasks.get(words[i].id, "") for i in turn.words).most_common(1)[0][0],
            "text": " ".join(words[i].text for i in turn.words),
            "patient": analysis.visit.patient,
            "visit": analysis.visit.date,
            **dict.fromkeys(_unmeasured(analysis, turn.speaker)),
        }


def _unmeasured(analysis: Analysis, speaker: str) -> list[str]:
    """List the columns to leave empty, as for a language without a tagger or a wordless copy."""
    measures = next((each.measures for each in analysis.speakers if each.name == speaker), {})
    names = [name for name in TURN_COLUMNS if name in measures and measures[name] is None]
    shared = analysis.version.shared
    return [*names, "filled_pauses", "text"] if shared and not shared.has_words else names


def _numbers_by_word(groups: Sequence[Sequence[int]]) -> dict[int, int]:
    return {word: number for number, group in enumerate(groups, 1) for word in group}


def _role_cells(analysis: Analysis, speaker: str) -> dict[str, Cell]:
    is_guess = analysis.roles_guessed or analysis.in_doubt
    return {"role": analysis.roles[speaker].value, "role_is_guess": int(is_guess)}
