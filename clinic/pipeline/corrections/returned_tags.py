"""Working out which tags a coder means, from an export in which they changed some of the cells.

words.csv says most things twice, as `edit_term` and `disfluency_tag` do. Where the two disagree,
the one that differs from the analysis is the one that was edited.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, takewhile

from clinic.agreement.pairing import Pairing
from clinic.core.account import Omissions
from clinic.core.analysis import Analysis
from clinic.core.coding import WordCodes
from clinic.core.marks import Bracket, Marked, tags_of
from clinic.core.transcript import RepairKind, TaggedTranscript, Tags, repair_kind
from clinic.formats.document import Document

_Parts = tuple[list[int], list[int] | None]
"""The positions of a repair's reparandum, and of its repair or None if its end isn't known."""
_Flag = Callable[[TaggedTranscript, int], bool]


class ReturnedTags:
    """Reads the tags of a returned export. What can't be used is added to `problems`."""

    def __init__(self, analysis: Analysis, document: Document, problems: Omissions) -> None:
        self._base, self._first = analysis.transcript, (analysis.unedited or analysis).transcript
        self._speech, self._problems = document.transcript, problems
        self._codes = [document.codes.get(j, WordCodes()) for j in range(len(self._speech.words))]
        taken_back = [i in self._base.reparandum_words for i in range(len(self._base.words))]
        hints = taken_back, [bool(codes.reparandum) for codes in self._codes]
        self.pairing = Pairing.of(self._base, self._speech, hints)

    def transcript(self) -> TaggedTranscript:
        """Return the export's words with their tags."""
        tags = [Tags()] * len(self._speech.words)
        for stream in self._speech.streams.values():
            for position, own in zip(stream, self._tag_stream(stream), strict=True):
                tags[position] = own
        tagged = TaggedTranscript.of(self._speech, tags)
        for repair in tagged.repairs:
            tag = self._codes[repair.last].tag
            stated = self._codes[repair.onset].kind or (tag and tag.closes)
            was = self._base_tags(repair.last).closes
            if stated and stated not in (repair.kind, was):
                self._note("kinds of repair that don't fit their words", repair.onset)
        return tagged

    def _note(self, problem: str, position: int) -> None:
        self._problems.add(problem, self._codes[position].place)

    def _base_tags(self, position: int) -> Tags:
        found = self.pairing.in_a.get(position)
        return Tags() if found is None else self._base.tags[found]

    def _was(self, position: int, flag: _Flag) -> bool:
        found = self.pairing.in_a.get(position)
        return found is not None and flag(self._base, found)

    def _decide(self, position: int, votes: Iterable[bool | None], flag: _Flag) -> bool:
        """Decide one of a word's codes from what each of its columns says."""
        said, was = set(votes) - {None}, self._was(position, flag)
        if len(said) < 2:
            return bool(said.pop()) if said else was
        # Where this code was corrected before, either column may be the one that is out of date.
        if (found := self.pairing.in_a.get(position)) is not None:
            at_first = self._first.positions.get(self._base.words[found].id)
            if at_first is not None and flag(self._first, at_first) != was:
                self._note(
                    "two columns that disagree on a word that was corrected before", position
                )
                return was
        return not was

    def _tag_stream(self, stream: Sequence[int]) -> list[Tags]:
        words, language = {}, self._speech.language
        for j in stream:
            text, codes = self._speech.words[j].text, self._codes[j]
            words[j] = Marked(text)
            words[j].edit_term = self._decide(j, codes.edit_term, _is_edit_term)
            words[j].ends_utterance = self._decide(j, codes.ends_utterance, _ends_utterance)
            if j not in self.pairing.in_a and not codes.edit_term:
                words[j].edit_term = language.is_filled_pause(text)
        fluent = [j for j in stream if not words[j].edit_term]
        brackets = []
        for onset, (reparandum, repair) in self._find_repairs(stream, fluent).items():
            if repair is None:  # It is as long as its reparandum, if its utterance is.
                following = fluent[fluent.index(onset) :][: len(reparandum)]
                goes_on = takewhile(lambda j: not words[j].ends_utterance, following)
                repair = following[: len(list(goes_on)) + 1]
            for j in stream[stream.index(reparandum[0]) : stream.index(max([onset, *repair]))]:
                was_end = self._was(j, _ends_utterance)
                if words[j].ends_utterance and not was_end:
                    self._note("ends of utterances within a repair", j)
                if j < onset or not was_end:
                    words[j].ends_utterance = False
            brackets.append(Bracket([words[j] for j in reparandum], [words[j] for j in repair]))
        return tags_of(list(words.values()), brackets, language)

    def _find_repairs(self, stream: Sequence[int], fluent: Sequence[int]) -> dict[int, _Parts]:
        """Find one speaker's repairs, by onset. `fluent` are their words that are no edit terms."""
        earlier = self._earlier_repairs(set(stream))
        has_tags = any(self._codes[j].tag for j in stream)
        known = self._tagged_repairs(stream, earlier) if has_tags else earlier
        in_known = {j for reparandum, _ in known.values() for j in reparandum}
        taken_back, onsets = set(), set()
        for j in stream:
            codes = self._codes[j]
            by_tag = (j in in_known, j in known) if codes.tag else (None, None)
            if self._decide(j, (codes.reparandum, by_tag[0]), _is_taken_back):
                taken_back.add(j)
            if self._decide(j, (codes.repair_onset, by_tag[1]), _is_onset):
                onsets.add(j)
        following, is_fluent = dict(pairwise(fluent)), set(fluent).__contains__

        repairs: dict[int, _Parts] = {}
        for onset, (reparandum, repair) in known.items():
            left = list(filter(is_fluent, reparandum))
            if onset in onsets and left and taken_back.issuperset(left) and left[-1] in following:
                instead = repair and list(filter(is_fluent, repair))
                repairs[following[left[-1]]] = left, None if repair and not instead else instead
        claimed = {j for reparandum, _ in repairs.values() for j in reparandum}
        # The words of a repair whose onset was cleared are taken back no more.
        cleared = {j for onset, (own, _) in earlier.items() if onset not in onsets for j in own}
        begun = {reparandum[0]: onset for onset, (reparandum, _) in repairs.items()}
        run: list[int] = []
        for j in fluent:
            is_loose = j in taken_back and j not in claimed
            if run and (j in onsets or not is_loose):
                if j in begun and j not in onsets:
                    reparandum, repair = repairs[begun[j]]
                    repairs[begun[j]] = [*run, *reparandum], repair
                elif j in onsets or not cleared.issuperset(run):
                    reparandum = repairs[j][0] if j in repairs else []
                    repair = known[j][1] if j in known else None
                    repairs[j] = sorted([*reparandum, *run]), repair
                run = []
            if is_loose:
                run.append(j)
        if run and not cleared.issuperset(run):
            self._note("words taken back with no word after them", run[0])
        for j in sorted(onsets.difference(repairs)):
            if not self._was(j, _is_onset):
                self._note("repairs with no words taken back", j)
        return {onset: self._with_kind(onset, parts) for onset, parts in sorted(repairs.items())}

    def _with_kind(self, onset: int, parts: _Parts) -> _Parts:
        """Fit a repair's end to the kind that a tier gives it."""
        (reparandum, repair), kind = parts, self._codes[onset].kind
        if kind is RepairKind.DELETE:
            return reparandum, []
        if kind and (not repair or (kind is RepairKind.REPEAT and len(repair) != len(reparandum))):
            return reparandum, None
        return parts

    def _earlier_repairs(self, stream: set[int]) -> dict[int, _Parts]:
        """Return the analysis's repairs among these words. One that lost its onset has key < 0."""
        in_b, repairs = self.pairing.in_b, dict[int, _Parts]()
        for each in self._base.repairs:
            reparandum, repair = (
                [in_b[i] for i in part if in_b.get(i) in stream]
                for part in (each.reparandum, each.repair)
            )
            onset = in_b[each.onset] if in_b.get(each.onset) in stream else -1 - each.onset
            repairs[onset] = reparandum, repair
        return repairs

    def _tagged_repairs(
        self, stream: Sequence[int], earlier: dict[int, _Parts]
    ) -> dict[int, _Parts]:
        """Return the repairs that the column `disfluency_tag` gives."""
        repairs: dict[int, _Parts] = {}
        tags = [self._codes[j].tag for j in stream]
        starts = [n for n, tag in enumerate(tags) if tag and tag.reach]
        for start, stop in pairwise([*starts, len(stream)]):
            onset, reach = stream[start], getattr(tags[start], "reach", 0)
            if reach == self._base_tags(onset).reach and onset in earlier:
                reparandum = earlier[onset][0]  # Rows may have been added or removed since.
            else:
                before = stream[max(start - reach, 0) : start]
                reparandum = [j for j in before if not any(self._codes[j].edit_term)]
            closing = [
                (n, tag.closes) for n in range(start, stop) if (tag := tags[n]) and tag.closes
            ]
            repair = None
            if closing:
                last, kind = closing[0]
                repair = [] if kind is RepairKind.DELETE else list(stream[start : last + 1])
                if kind is RepairKind.REPEAT and self._is_stale_repeat(reparandum, repair):
                    continue
            repairs[onset] = reparandum, repair
        return repairs

    def _is_stale_repeat(self, reparandum: Sequence[int], repair: Sequence[int]) -> bool:
        """Tell whether a repeat's tag reaches other words, since its first saying was deleted."""
        if any(self._codes[j].reparandum for j in reparandum):
            return False
        first, second = ([self._speech.words[j].text for j in own] for own in (reparandum, repair))
        if repair_kind(first, second, self._speech.language) is RepairKind.REPEAT:
            return False
        if reparandum:
            self._note("tags of a repeat on words that repeat nothing", repair[0])
        return True


def _is_edit_term(transcript: TaggedTranscript, position: int) -> bool:
    return transcript.tags[position].edit_term


def _ends_utterance(transcript: TaggedTranscript, position: int) -> bool:
    return transcript.tags[position].ends_utterance


def _is_taken_back(transcript: TaggedTranscript, position: int) -> bool:
    return position in transcript.reparandum_words


def _is_onset(transcript: TaggedTranscript, position: int) -> bool:
    return transcript.tags[position].reach > 0
