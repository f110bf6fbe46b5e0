"""The result of analysing one recording or transcript."""

from collections import Counter
from dataclasses import dataclass, field, replace

from clinic.core.battery import Battery
from clinic.core.corrections import Correction
from clinic.core.edits import Comment, Edit, MarkNames, replayed
from clinic.core.facts import Facts, Standing
from clinic.core.layers import LayerName
from clinic.core.plurals import counted
from clinic.core.questions import OpenQuestion, list_questions, list_test_questions
from clinic.core.recipe import Provenance
from clinic.core.reference import Reference
from clinic.core.replacements import Replacement
from clinic.core.scores import ScoredTest, ScoreTotal
from clinic.core.screens import Prediction, Screen
from clinic.core.statements import Topic
from clinic.core.tasks import Task
from clinic.core.transcript import Role, TaggedTranscript
from clinic.core.version import Version
from clinic.core.visit import Visit

_TIDIED_RATE = 0.5  # Filled pauses and repeats per 100 words; conversation has 4 or more.


@dataclass(frozen=True)
class Speaker:
    """One speaker's results."""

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
    """One visit's words, its results, how they were made, and what a user has changed."""

    recording: str
    version: Version
    speakers: tuple[Speaker, ...]
    reference: Reference
    provenance: Provenance
    visit: Visit = field(default_factory=Visit)
    edits: tuple[Edit, ...] = ()
    unedited: "Analysis | None" = None
    """The analysis that the `edits` were made to; None without any."""
    earlier_corrections: tuple[Correction, ...] = ()
    """What a user had changed before the `edits`, and is known only by its kind."""
    replacements: tuple[Replacement, ...] = ()
    """The parts of the recipe that the present results had to do without."""
    scores: tuple[ScoredTest, ...] = ()
    """The result of each administration in order, with or without a score."""
    totals: tuple[ScoreTotal, ...] = ()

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
    def facts(self) -> Facts:
        """Whether the roles, the tasks and so on are stated, proposed or open."""
        return self.version.facts

    @property
    def open_questions(self) -> tuple[OpenQuestion, ...]:
        """What a person has yet to say, in order. No result that rests on an answer is given."""
        about_tests = list_test_questions(self.scores, self.totals, self.visit)
        return list_questions(self.facts, len(self.version.roles)) + about_tests

    @property
    def next_questions(self) -> tuple[OpenQuestion, ...]:
        """The open questions to ask now. One about the speakers comes alone: all rest on it."""
        return self.open_questions[:1] if self.in_doubt else self.open_questions

    @property
    def in_doubt(self) -> bool:
        """Whether it is open whose the words are, or their language, so that nobody is screened."""
        is_language_open = self.version.standing(Topic.LANGUAGE) is Standing.OPEN
        return self.roles_doubtful or self.count_doubtful or is_language_open

    @property
    def roles_guessed(self) -> bool:
        """Whether some role comes from what was said, and nobody has confirmed it."""
        return self.version.standing(Topic.ROLES) is not Standing.STATED

    @property
    def roles_doubtful(self) -> bool:
        """Whether it is an open question who the patient is."""
        return self.version.standing(Topic.ROLES) is Standing.OPEN

    @property
    def count_doubtful(self) -> bool:
        """Whether it is an open question how many people spoke."""
        return self.version.standing(Topic.SPEAKERS) is Standing.OPEN

    @property
    def replaced(self) -> tuple[str, ...]:
        """A sentence for each of the `replacements`."""
        return tuple(map(str, self.replacements))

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
    def is_mostly_tests(self) -> bool:
        """Whether most of the patient's words lie in tests, or most of all words if no one is."""
        speech, patient = self.version.speech, self.patient
        said = speech.streams.get(patient.name, ()) if patient else range(len(speech.words))
        tested = {position for score in self.scores for position in score.positions}
        return 2 * len(tested.intersection(said)) > len(said)

    @property
    def battery(self) -> Battery | None:
        return self.provenance.statements.battery

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.version.tasks

    @property
    def left_out(self) -> frozenset[int]:
        """The positions of the words that no measure counts."""
        return self.version.left_out

    @property
    def correction_codes(self) -> tuple[Correction, ...]:
        """What a user changed, in order. Comments and names for sharing are not among them."""
        changes = (edit for edit in self.edits if not isinstance(edit, Comment | MarkNames))
        return (*self.earlier_corrections, *(edit.correction for edit in changes))

    @property
    def corrections(self) -> tuple[str, ...]:
        """The `correction_codes` in words, without any of the speech."""
        return tuple(correction.label for correction in self.correction_codes)

    @property
    def unrecorded_corrections(self) -> tuple[Correction, ...]:
        """The `earlier_corrections` that changed something, which can't be made again."""
        return tuple(c for c in self.earlier_corrections if c is not Correction.COUNT_GIVEN)

    @property
    def is_corrected(self) -> bool:
        """Whether a person changed anything. A comment or a number of speakers is no change."""
        return any(each is not Correction.COUNT_GIVEN for each in self.correction_codes)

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
        """The `corrections` in one line, each with how often it was made."""
        counts = Counter(self.corrections).items()
        return "; ".join(
            what if times == 1 else f"{what} ({counted(times, 'time')})" for what, times in counts
        )

    def agreement(self, speaker: str) -> dict[str, float | None]:
        """Return F-scores between the tagger and the transcript's own marks, if it has any."""
        if self.version.shared:
            return self.version.shared.agreement[speaker]
        if len(self.version.layers) < len(LayerName):
            return {}
        ours, theirs = self.version.tags_by_layer.values()
        pairs = [(ours[i], theirs[i]) for i in self.transcript.streams[speaker]]
        return {
            "repairs": _f_score([(a.reach > 0, b.reach > 0) for a, b in pairs]),
            "edit_terms": _f_score([(a.edit_term, b.edit_term) for a, b in pairs]),
        }


def _f_score(verdicts: list[tuple[bool, bool]]) -> float | None:
    """Return the F-score of two coders' verdicts on each word, or None if neither marked any."""
    both = verdicts.count((True, True))
    marked = 2 * both + verdicts.count((True, False)) + verdicts.count((False, True))
    return round(2 * both / marked, 3) if marked else None
