"""What every reader builds: passages of speech, put together into one transcript."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from clinic.core.account import Omissions
from clinic.core.coding import WordCodes
from clinic.core.errors import InputError
from clinic.core.lexicon import is_word
from clinic.core.marks import Bracket, Marked, MarkedSide, in_time_order, tags_of
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Role, Span, Tags, Transcript
from clinic.core.visit import Visit
from clinic.formats.duel import duel_words, is_duel
from clinic.formats.limits import MAX_WORDS, check_speakers, check_words
from clinic.formats.markup import has_markup, marked_words
from clinic.formats.notes import has_notes, has_unintelligible_note, without_notes
from clinic.languages import Language
from clinic.languages.segmenting import is_segmented, segment

UNNAMED = "Unnamed"
"""The one speaker of a file that names none."""

# Typists leave out the space after a dash, dots or a comma.
_BETWEEN_WORDS = re.compile(r"\s+|(?:(?<=--)|(?<=\.\.)|(?<=[—–…,;?!]))(?=[¿¡]?[^\W\d_])")
_NOTES = "notes such as [coughs] or (nods)"
_SILENCE_LABELS = ("sil", "sp", "spn", "#")  # Forced aligners write these in word tiers.


class Passage(NamedTuple):
    """A turn, a caption or an interval: one speaker's text, perhaps with times."""

    speaker: str
    text: str
    start: float | None = None
    end: float | None = None
    place: str = ""
    """Where it begins in its file, such as "line 3"."""
    task: str = ""
    left_out: bool = False
    """The file says that no measure should count it."""

    @property
    def span(self) -> Span | None:
        if self.start is None or self.end is None:
            return None
        return Span(self.start, self.end, self.speaker)


@dataclass
class Draft:
    """A file's words in the file's order."""

    words: list[Marked] = field(default_factory=list)
    unintelligible: list[Span] = field(default_factory=list)
    brackets: list[Bracket] = field(default_factory=list)
    has_marks: bool = False
    roles: dict[str, Role] = field(default_factory=dict)
    visit: Visit = field(default_factory=Visit)
    layout: str = ""
    """Where the speaker, the times and the speech stand in the file, in words for its user."""
    omissions: Omissions = field(default_factory=Omissions)
    tasks: tuple[TimedTask, ...] = ()
    """The tests that the file states as more than a name beside its words."""
    language: Language | None = None
    """The main language, if the file states it."""

    @classmethod
    def of_words(cls, rows: Iterable[Passage]) -> "Draft":
        """Make a draft in which each row is exactly one word, whatever it holds."""
        draft = cls()
        for row in _settle_speakers(rows):
            word = Marked(row.text, row.speaker, row.start, row.end)
            word.task, word.left_out = row.task, row.left_out
            draft.words.append(word)
            if is_word(row.text):
                continue
            if row.place and has_notes(row.text):
                draft.omissions.add(_NOTES, row.place)
            if row.span and has_unintelligible_note(row.text):
                draft.unintelligible.append(row.span)
        return draft

    @classmethod
    def of_passages(cls, rows: Iterable[Passage], *, timed_words: bool = False) -> "Draft":
        """Make a draft by splitting each passage into its words.

        With `timed_words`, a passage of a single word gives that word its times.
        """
        passages = _settle_speakers(rows)
        draft = cls(has_marks=any(has_markup(passage.text) for passage in passages))
        in_duel = draft.has_marks and any(is_duel(passage.text) for passage in passages)
        is_spaced = is_segmented(passage.text for passage in passages)
        slashes = draft.has_marks and any(p.text.rstrip().endswith("/") for p in passages)
        sides: dict[str, MarkedSide] = {}
        for passage in passages:
            side = sides.setdefault(passage.speaker, MarkedSide())
            if in_duel:
                words = duel_words(passage.text, side)
            elif draft.has_marks:
                words = marked_words(passage.text, side, not slashes, is_spaced=is_spaced)
            else:
                words = [Marked(text) for text in split_words(passage.text, is_spaced=is_spaced)]
            if timed_words:
                words = [word for word in words if word.text not in _SILENCE_LABELS]
            for word in words:
                word.speaker = passage.speaker
                word.task, word.left_out = passage.task, passage.left_out
                if timed_words and len(words) == 1:
                    word.start, word.end = passage.start, passage.end
                else:
                    word.passage = passage.span
            draft.words += words
            if passage.place and has_notes(passage.text, marked=draft.has_marks):
                draft.omissions.add(_NOTES, passage.place)
            if passage.span and not words and has_unintelligible_note(passage.text):
                draft.unintelligible.append(passage.span)
        draft.brackets = [bracket for side in sides.values() for bracket in side.brackets]
        return draft

    def with_account(self, layout: str, omissions: Omissions) -> "Draft":
        """Return the same speech, with its file's layout and what the reader left out."""
        omissions.extend(self.omissions)
        return replace(self, layout=layout, omissions=omissions)

    def renamed(self, speaker: str) -> "Draft":
        """Return the same speech, all of it given to `speaker`."""
        for word in self.words:
            word.speaker = speaker
        spans = [replace(span, speaker=speaker) for span in self.unintelligible]
        return replace(self, unintelligible=spans, roles={})


def split_words(text: str, *, is_spaced: bool = False) -> list[str]:
    """Split free text into its spoken words. Loose punctuation joins the word before it.

    Chinese is split by a dictionary, unless it `is_spaced` into words already.
    """
    words: list[str] = []
    for token in _BETWEEN_WORDS.split(without_notes(text)):
        if is_word(bare := token.strip("()")):
            words += segment(bare, by_dictionary=not is_spaced)
        elif words and token[:1] in tuple(".,?!。，？！"):
            words[-1] += token
    return words


def _settle_speakers(rows: Iterable[Passage]) -> list[Passage]:
    """Give each speaker their commonest spelling. A row without one goes on from the last."""
    passages = [row for row in rows if row.text.strip()]
    check_words(sum(len(row.text.split(maxsplit=MAX_WORDS)) for row in passages))
    spellings: dict[str, str] = {}
    names = {}
    for written, _ in Counter(row.speaker for row in passages).most_common():
        if name := " ".join(normalize("NFKC", written).split()):
            names[written] = spellings.setdefault(name.casefold().rstrip(".:"), name)
    check_speakers(len(spellings))
    speaker = next((names[row.speaker] for row in passages if row.speaker in names), UNNAMED)
    for index, row in enumerate(passages):
        speaker = names.get(row.speaker, speaker)
        if row.span and row.span.duration < 0:
            problem = f"something that starts at {row.start:g} s ends before that"
            raise InputError(f"{row.place}: {problem}" if row.place else problem)
        passages[index] = row._replace(speaker=speaker, text=normalize("NFC", row.text.strip()))
    return passages


@dataclass(frozen=True)
class Document:
    """A whole conversation as its files give it, before any model has read it."""

    transcript: Transcript
    roles: dict[str, Role] = field(default_factory=dict)
    """The roles that the file states."""
    marks: tuple[Tags, ...] | None = None
    """People's disfluency marks for each word, if the file has any."""
    task_names: dict[int, str] = field(default_factory=dict)
    """The task of each word that the file puts in one, by the word's position."""
    left_out: frozenset[int] = frozenset()
    """The positions of the words that the file says not to count."""
    visit: Visit = field(default_factory=Visit)
    tasks: tuple[TimedTask, ...] = ()
    """The tests that the file states, which come before its `task_names`."""
    codes: dict[int, WordCodes] = field(default_factory=dict, kw_only=True)
    """The tags in one of clinic's own exports, by the words' positions."""
    language: Language | None = field(default=None, kw_only=True)
    """The main language, if the file states it."""

    @classmethod
    def of_speakers(cls, files: Sequence[tuple[str, Draft]]) -> "Document":
        """Join a file for each speaker. Unless the files name them apart, the files' names do."""
        names = []
        for file, draft in files:
            speakers = {word.speaker for word in draft.words}
            if len(speakers) != 1 or not any(word.word().around for word in draft.words):
                raise InputError(f"to be joined, {file} must hold one speaker, with times")
            names.append(speakers.pop())
        stems = [Path(file).stem for file, _ in files]
        endings = [re.split(r"[-_ .]", stem)[-1].capitalize() for stem in stems]
        choices = (names, endings, [f"{stem} {n}" for n, stem in enumerate(stems, 1)])
        names = next(each for each in choices if len(set(each) - {UNNAMED}) == len(files))
        return cls.of([draft.renamed(name) for (_, draft), name in zip(files, names, strict=True)])

    @classmethod
    def of(cls, drafts: Sequence[Draft]) -> "Document":
        """Make one conversation from one draft, or from a draft for each speaker."""
        words = in_time_order([word for draft in drafts for word in draft.words])
        check_words(len(words))
        spans = sorted((s for draft in drafts for s in draft.unintelligible), key=lambda s: s.start)
        transcript = Transcript(tuple(word.word() for word in words), tuple(spans))
        if not transcript.streams:
            raise InputError("it holds no spoken words")
        check_speakers(len(transcript.streams))
        roles = {name: role for draft in drafts for name, role in draft.roles.items()}
        document = cls(
            transcript,
            roles,
            task_names={i: word.task for i, word in enumerate(words) if word.task},
            left_out=frozenset(i for i, word in enumerate(words) if word.left_out),
            codes={i: word.codes for i, word in enumerate(words) if word.codes},
            language=next((draft.language for draft in drafts if draft.language), None),
            visit=reduce(Visit.completed_by, (draft.visit for draft in drafts)),
            tasks=drafts[0].tasks if len(drafts) == 1 else (),
        )
        if not any(draft.has_marks for draft in drafts):
            return document

        brackets = [bracket for draft in drafts for bracket in draft.brackets]
        marks = [Tags()] * len(words)
        for stream in transcript.streams.values():
            for position, tags in zip(
                stream, tags_of([words[i] for i in stream], brackets), strict=True
            ):
                marks[position] = tags
        return replace(document, marks=tuple(marks))
