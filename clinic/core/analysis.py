"""The result of analysing one recording or transcript."""

from collections import Counter
from dataclasses import dataclass, field, replace

from clinic.core.edits import Comment, Edit, replayed
from clinic.core.layers import LayerName
from clinic.core.recipe import Provenance
from clinic.core.screens import Prediction, ReferenceGroup, Screen
from clinic.core.tasks import Task
from clinic.core.transcript import Role, TaggedTranscript
from clinic.core.version import Version
from clinic.core.visit import Visit

_TIDIED_RATE = 0.5  # Filled pauses and repeats per 100 words; conversation has 4 or more.
_COUNT_GIVEN = "number of speakers given"  # Releases 0.1.0 and 0.2.0 stored it as a correction.


@dataclass(frozen=True)
class Speaker:
    name: str
    role: Role
    measures: dict[str, int | float | None]
    """By the names of the catalogue; None for what can't be measured."""
    screen: Screen
    prediction: Prediction | None = None

    def __repr__(self) -> str:
        words = self.measures.get("words")
        return f"<Speaker {self.name}: {self.role}, {words} words, {self.screen.verdict}>"


@dataclass(frozen=True)
class Analysis:
    recording: str
    version: Version
    speakers: tuple[Speaker, ...]
    reference: ReferenceGroup
    provenance: Provenance
    visit: Visit = field(default_factory=Visit)
    edits: tuple[Edit, ...] = ()
    unedited: "Analysis | None" = None
    """The analysis that the `edits` were made to; None without any."""
    earlier_corrections: tuple[str, ...] = ()
    """What a user had changed before the `edits`, and is known only by its description."""
    replaced: tuple[str, ...] = ()
    """A sentence for each part of the recipe that the edits had to do without."""

    def __repr__(self) -> str:
        who = ", ".join(f"{speaker.name} ({speaker.role})" for speaker in self.speakers)
        return f"<Analysis {self.recording}: {len(self.version.speech.words):,} words; {who}>"

    @property
    def transcript(self) -> TaggedTranscript:
        return self.version.transcript

    @property
    def roles(self) -> dict[str, Role]:
        return {speaker.name: speaker.role for speaker in self.speakers}

    @property
    def roles_guessed(self) -> bool:
        return self.version.roles_guessed

    @property
    def roles_doubtful(self) -> bool:
        """If so, there is no verdict and no model's answer until a user says who the patient is."""
        return self.version.roles_doubtful

    @property
    def count_doubtful(self) -> bool:
        """If so, there is no verdict and no model's answer until a user says how many spoke."""
        return self.version.count_doubtful

    @property
    def in_doubt(self) -> bool:
        """Whether the patient's words may be another's, for either reason."""
        return self.roles_doubtful or self.count_doubtful

    @property
    def looks_tidied(self) -> bool:
        """Whether a transcript has hardly a filler or a repeat from anyone."""
        words, fillers, repeats = (
            sum(speaker.measures[name] or 0 for speaker in self.speakers)
            for name in ("words", "filled_pauses", "repeats")
        )
        is_typed = self.provenance.source != "recognised"
        return is_typed and 100 * (fillers + repeats) < _TIDIED_RATE * words

    @property
    def patient(self) -> Speaker | None:
        return next((speaker for speaker in self.speakers if speaker.role is Role.PATIENT), None)

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.version.tasks

    @property
    def left_out(self) -> frozenset[int]:
        """The positions of the words that no measure counts."""
        return self.version.left_out

    @property
    def corrections(self) -> tuple[str, ...]:
        """What a user changed, in order, without any of the speech."""
        corrections = (edit for edit in self.edits if not isinstance(edit, Comment))
        return (*self.earlier_corrections, *map(str, corrections))

    @property
    def unrecorded_corrections(self) -> tuple[str, ...]:
        """Those of the `earlier_corrections` that changed something, and can't be made again."""
        return tuple(each for each in self.earlier_corrections if each != _COUNT_GIVEN)

    @property
    def is_corrected(self) -> bool:
        """Whether a person changed anything. A comment or a number of speakers is no change."""
        return any(each != _COUNT_GIVEN for each in self.corrections)

    def with_comment(self, text: str) -> "Analysis":
        """Return the same results with this comment, which needs no new measuring."""
        if text == self.version.comment:
            return self
        edit = Comment(text)
        return replace(
            self,
            version=replayed(self.version, [edit]),
            edits=(*self.edits, edit),
            unedited=self.unedited or self,
        )

    @property
    def corrected(self) -> str:
        """The `corrections` in one line."""
        counts = Counter(self.corrections).items()
        return "; ".join(
            what if times == 1 else f"{what} ({times} times)" for what, times in counts
        )

    def agreement(self, speaker: str) -> dict[str, float | None]:
        """F-scores between the tagger and the transcript's own marks; none without marks."""
        if len(self.version.layers) < len(LayerName):
            return {}
        ours, theirs = self.version.tags_by_layer.values()
        pairs = [(ours[i], theirs[i]) for i in self.transcript.streams[speaker]]
        return {
            "repairs": _f_score([(a.reach > 0, b.reach > 0) for a, b in pairs]),
            "edit_terms": _f_score([(a.edit_term, b.edit_term) for a, b in pairs]),
        }


def _f_score(verdicts: list[tuple[bool, bool]]) -> float | None:
    """Of two coders' verdicts on each word; None where neither marked any."""
    both = verdicts.count((True, True))
    marked = 2 * both + verdicts.count((True, False)) + verdicts.count((False, True))
    return round(2 * both / marked, 3) if marked else None
