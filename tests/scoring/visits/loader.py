"""Read synthetic visits that come with their examiner's scores. README.md has the format."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from clinic.core.administrations import Test, TestKind
from clinic.core.transcript import Role, Transcript, Word
from clinic.dialogue.sentences import Dialogue
from clinic.tagging.tagger import Tagger

DEVELOPMENT = Path(__file__).with_name("development")
WRITERS = sorted(DEVELOPMENT.glob("writer_*"))
"""The folders of development visits. Each has one writer's habits."""
PATIENT = "Patient"
ROLES = {"Examiner": Role.CLINICIAN, PATIENT: Role.PATIENT, "Relative": Role.OTHER}
WORD_S, BETWEEN_TURNS_S = 0.35, 0.4
_SILENCE = re.compile(r"<(\d+(?:\.\d+)?)>")
_PUNCTUATION = re.compile(r"[^\w'’-]")


class Counts(msgspec.Struct, frozen=True):
    correct: int
    repeats: int | None = None
    errors: int | None = None


class GivenTest(msgspec.Struct, frozen=True):
    """One administration, as the visit's writer labelled and scored it."""

    kind: TestKind = msgspec.field(name="test")
    cue: str
    first_line: int
    last_line: int
    default: Counts | None = None
    battery: Counts | None = None
    battery_rules: str | None = None
    items: tuple[str, ...] = ()

    @property
    def test(self) -> Test:
        """The test as the clinic's battery would have it."""
        return Test(self.kind, self.cue, rules=self.battery_rules or "", items=self.items)


class _Labels(msgspec.Struct):
    times: bool
    punctuation: bool
    tests: tuple[GivenTest, ...]


@dataclass(frozen=True)
class ScoredVisit:
    name: str
    words: tuple[Word, ...]
    """As the program gets them: without times or punctuation where the visit's labels say so."""
    lines: tuple[int, ...]
    """The line of each word, counted from 1."""
    tests: tuple[GivenTest, ...]

    @property
    def battery(self) -> tuple[Test, ...]:
        return tuple(given.test for given in self.tests)

    def positions(self, given: GivenTest) -> range:
        """Return the positions of the words on a test's lines."""
        inside = [i for i, n in enumerate(self.lines) if given.first_line <= n <= given.last_line]
        return range(inside[0], inside[-1] + 1)

    def dialogue(self, tagger: Tagger) -> Dialogue:
        """Tag the words, and give each speaker their true role."""
        transcript = tagger.tag_transcript(Transcript(self.words))
        return Dialogue(transcript, {name: ROLES[name] for name in transcript.streams})

    def write(self, folder: Path) -> Path:
        """Write the visit as a user would bring it: a word table with times, or else typed."""
        if self.words[0].start is None:
            turns = Transcript(self.words).turns()
            lines = [f"{who}: {' '.join(self.words[i].text for i in own)}\n" for who, own in turns]
            path = folder / f"{self.name}.txt"
            path.write_text("".join(lines), "utf-8")
            return path
        path = folder / f"{self.name}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = [(word.speaker, word.start, word.end, word.text) for word in self.words]
            csv.writer(file).writerows([("speaker", "start", "end", "word"), *rows])
        return path


def read_visits(folder: Path = DEVELOPMENT) -> list[ScoredVisit]:
    """Read the visits in a folder and in its subfolders."""
    return [read_visit(path) for path in sorted(folder.rglob("*.txt"))]


def read_visit(path: Path) -> ScoredVisit:
    labels = msgspec.json.decode(path.with_suffix(".json").read_bytes(), type=_Labels)
    words: list[Word] = []
    lines, clock = [], 0.0
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        speaker, _, speech = line.partition(":")
        for text in _SILENCE.sub(r" \g<0> ", speech).split():
            if silence := _SILENCE.fullmatch(text):
                clock += float(silence[1])
                continue
            if not any(character.isalnum() for character in text):
                continue
            if not labels.punctuation:
                text = _PUNCTUATION.sub("", text).lower()
            start, clock = round(clock, 2), round(clock + WORD_S, 2)
            times = (start, clock) if labels.times else (None, None)
            words.append(Word(text, speaker, *times, id=len(words)))
            lines.append(number)
        clock += BETWEEN_TURNS_S
    return ScoredVisit(path.stem, tuple(words), tuple(lines), labels.tests)
