"""Edits of what is said of a whole visit: its roles, its speakers' number, comment and names."""

from dataclasses import replace

from clinic.core.corrections import Correction
from clinic.core.edits.base import BaseEdit, Stretch
from clinic.core.edits.tasks import names_of
from clinic.core.facts import Fact, Standing
from clinic.core.given_tests import GivenTest
from clinic.core.sharing import Identifier
from clinic.core.statements import Topic
from clinic.core.transcript import Role
from clinic.core.version import Version


class SetRole(BaseEdit, frozen=True):
    """The speaker has this role. A patient or clinician whom that displaces takes their old one."""

    _correction = Correction.ROLES_SET
    speaker: str
    role: Role
    proposed: tuple[tuple[str, Stretch], ...] | None = None
    """The tasks that release 0.2.0 proposed with these roles."""
    tests: tuple[GivenTest, ...] | None = None
    """All the tests as they are with these roles, if the patient or the examiner changes."""

    def apply(self, version: Version) -> Version:
        roles = dict(version.roles)
        for name, role in version.roles.items():
            if role is self.role and role is not Role.OTHER:
                roles[name] = version.roles[self.speaker]
        roles[self.speaker] = self.role
        # Naming the clinician doesn't settle which of the others is the patient.
        stays_open = (
            version.standing(Topic.ROLES) is Standing.OPEN
            and self.role is not Role.PATIENT
            and Role.PATIENT in roles.values()
        )
        if self.proposed is not None:
            version = replace(version, stretch_names=names_of(self.proposed, version))
        if self.tests is not None:
            names = version.shown_stretch_names
            version = replace(version, stretch_names=names, released=None).with_tests(self.tests)
        standing = Standing.OPEN if stays_open else Standing.STATED
        return replace(version, roles=roles).with_fact(Fact(Topic.ROLES, standing))


class ConfirmCount(BaseEdit, frozen=True):
    """As many people spoke as there are speakers now."""

    _correction = Correction.COUNT_CONFIRMED

    def apply(self, version: Version) -> Version:
        return version.with_stated(Topic.SPEAKERS)


class Comment(BaseEdit, frozen=True):
    _correction = Correction.COMMENT
    text: str

    def apply(self, version: Version) -> Version:
        return replace(version, comment=self.text)


class MarkNames(BaseEdit, frozen=True):
    """These phrases are to be replaced when the visit is shared, or else to stay.

    It names words by their spelling, so that it holds in the comment and after a new analysis.
    """

    _correction = Correction.NAMES_MARKED
    verdicts: dict[str, Identifier | None]

    def apply(self, version: Version) -> Version:
        return replace(version, name_verdicts={**version.name_verdicts, **self.verdicts})
