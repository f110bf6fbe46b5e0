"""An administration as a version holds it: by word ids, with all that a person has said of it."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct, structs

from clinic.core.administrations import Administration, Answer, Mark, Test, TestKind
from clinic.core.facts import Standing
from clinic.core.tasks import TaskKind
from clinic.core.transcript import Transcript

ANIMALS = "animals"
_TASK_KINDS = {
    TestKind.CATEGORY: TaskKind.CATEGORY,
    TestKind.LETTER: TaskKind.LETTER,
    TestKind.WORD_LIST: TaskKind.OTHER_TEST,
    TestKind.STORY: TaskKind.RECALL,
    TestKind.PICTURE: TaskKind.PICTURE,
    TestKind.OTHER: TaskKind.OTHER_TEST,
}


class KeptScore(Struct, frozen=True, omit_defaults=True):
    """Marks that are stored, so that no later version of clinic can change them."""

    answers: tuple[Answer, ...]
    """Their `positions` hold word ids."""
    rules: str
    details: dict[str, int | float | None]
    wording: str
    """A checksum of the patient's words. The marks hold only for as long as those are the same."""
    is_confirmed: bool = True
    """False for a score whose answers a user of release 0.2.0 marked, but did not confirm."""


class GivenTest(Struct, frozen=True, omit_defaults=True):
    """One administration in a version. Whole numbers that stand for words are their ids."""

    key: int
    """Tells it from the version's other tests, and stays the same through edits."""
    test: Test
    first: int
    last: int
    standing: Standing
    probability: float | None = None
    instruction_end: int | None = None
    clock_start: float | None = None
    """In seconds of the recording, where a person stated it."""
    clock_stop: float | None = None
    """In seconds of the recording, where the examiner ended the test with a press."""
    own_name: str = ""
    """What the user's sheet or file calls this task."""
    marks: dict[int, Mark] = {}
    """A user's marks, by each answer's first word."""
    units: dict[str, bool] = {}
    """The units of a story or a picture that a user granted (True) or took away."""
    typed: int | None = None
    """A score that a user typed. It overrules the marks."""
    kept: KeptScore | None = None
    heard: dict[int, str] = {}
    """What a second hearing made of its doubtful words, as in `Administration.heard`."""

    @property
    def task_kind(self) -> TaskKind:
        """The kind of task that it counts as. A list of unsure kind or cue is only "other"."""
        kind = _TASK_KINDS[self.test.kind]
        if self.standing is Standing.OPEN and kind.is_fluency:
            return TaskKind.OTHER_TEST
        return TaskKind.ANIMALS if kind is TaskKind.CATEGORY and self.test.cue == ANIMALS else kind

    @property
    def task_name(self) -> str:
        return self.own_name or self.task_kind.value

    def positions(self, speech: Transcript) -> range:
        return range(speech.positions[self.first], speech.positions[self.last] + 1)

    def administration(self, speech: Transcript) -> Administration:
        """Return it by the positions of its words, as the markers take it."""
        at = speech.positions
        end = None if self.instruction_end is None else at[self.instruction_end]
        heard = {at[word]: text for word, text in self.heard.items() if word in at}
        return Administration(self.test, self.positions(speech), end, self.clock_start, heard)

    def follow_rewrite(
        self, before: Transcript, rewritten: range, new: Mapping[int, int], retyped: Collection[int]
    ) -> "GivenTest | None":
        """Return it as it is once some words are rewritten, or None if none of its own are left.

        `new` has each word that replaces the `rewritten` ones, with its position in `before` or
        that of the one beside which it was added. An answer that is `retyped` loses its mark,
        and what was heard in it.
        """
        old, words = self.administration(before), before.words
        origins = {
            **{words[i].id: i for i in old.positions if i < rewritten.start},
            **new,
            **{words[i].id: i for i in old.positions if i >= rewritten.stop},
        }
        own = [word for word, origin in origins.items() if origin in old.positions]
        if not own:
            return None
        instruction: Sequence[int] = ()
        if old.instruction_end is not None:
            instruction = [word for word in own if origins[word] <= old.instruction_end]
        return structs.replace(
            self,
            first=own[0],
            last=own[-1],
            instruction_end=instruction[-1] if instruction else None,
            marks={word: mark for word, mark in self.marks.items() if word not in retyped},
            heard={word: text for word, text in self.heard.items() if word not in retyped},
        )


class ReleasedTasks(Struct, frozen=True):
    """What a user of release 0.2.0 said of a visit's tasks. That release had no administrations."""

    marks: dict[int, Mark] = {}
    """By the id of each fluency answer's first word."""
    are_confirmed: bool = False


def overlap(one: range, other: range) -> bool:
    """Say whether two stretches of positions share a word."""
    return max(one.start, other.start) < min(one.stop, other.stop)
