"""What a person has said of how a visit is to be analysed. It holds through every rerun."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from clinic.core.battery import Battery
from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Role

MAX_SPEAKERS = 4


class Topic(StrEnum):
    """What a person can state of a visit, and withdraw again."""

    ROLES = "roles"
    SPEAKERS = "speakers"
    RANGE = "range"
    TASKS = "tasks"
    BATTERY = "battery"
    LANGUAGE = "language"
    DETAILS = "details"
    """The patient's code, the date and the rest of a `Visit`."""


@dataclass(frozen=True)
class Statements:
    """What a user stated before the analysis. Clinic works out whatever is left empty."""

    roles: Mapping[str, str] = field(default_factory=dict)
    """ "patient", "clinician" or "other", by speaker name."""
    speakers: int | None = None
    """How many people speak in a recording."""
    start: float | None = None
    end: float | None = None
    """In seconds. Only the words between `start` and `end` are measured."""
    tasks: tuple[TimedTask, ...] = ()
    language: str | None = None
    """The code of the language that is spoken, such as "en"."""
    battery: Battery | None = None
    """The tests that the clinic gives, whole, so that a rerun needs no file."""

    def __post_init__(self) -> None:
        if self.speakers is not None and not 1 <= self.speakers <= MAX_SPEAKERS:
            raise InputError(f"the number of speakers must be from 1 to {MAX_SPEAKERS}")
        if not set(self.roles.values()) <= set(Role):
            raise InputError("a role must be patient, clinician or other")
        if self.end is not None and self.end <= (self.start or 0):
            raise InputError("the time range ends before it starts")

    @property
    def has_range(self) -> bool:
        return self.start is not None or self.end is not None

    def updated_by(self, newer: "Statements") -> "Statements":
        """Lay newer statements over these. A range, or a list of tasks, is replaced as a whole."""
        renamed = {name.casefold() for name in newer.roles}
        reassigned = set(newer.roles.values())
        kept_roles = {
            name: role
            for name, role in self.roles.items()
            if name.casefold() not in renamed and role not in reassigned
        }
        ranged = newer if newer.has_range else self
        return Statements(
            dict(sorted({**kept_roles, **newer.roles}.items())),
            newer.speakers or self.speakers,
            ranged.start,
            ranged.end,
            newer.tasks or self.tasks,
            newer.language or self.language,
            newer.battery or self.battery,
        )

    def without(self, topics: Collection[Topic]) -> "Statements":
        """Withdraw what was stated on these topics."""
        left = self
        if Topic.ROLES in topics:
            left = replace(left, roles={})
        if Topic.SPEAKERS in topics:
            left = replace(left, speakers=None)
        if Topic.RANGE in topics:
            left = replace(left, start=None, end=None)
        if Topic.TASKS in topics:
            left = replace(left, tasks=())
        if Topic.LANGUAGE in topics:
            left = replace(left, language=None)
        if Topic.BATTERY in topics:
            left = replace(left, battery=None)
        return left
