"""The one table of role names serves both finding a label and reading its role."""

import pytest

from clinic.core.transcript import Role
from clinic.formats.headings import ROLES
from clinic.formats.role_names import role_named
from clinic.formats.wording import is_capitalised, names_role


@pytest.mark.parametrize("particle", sorted(ROLES.name_particles))
def test_a_name_may_have_any_particle(particle):
    assert is_capitalised(f"Dr {particle} Santos")
    assert role_named(f"Dr {particle} Santos") is Role.CLINICIAN


def test_a_word_that_states_a_role_marks_a_speaker():
    for word in (ROLES.patients | ROLES.clinicians | ROLES.companions) - ROLES.weak:
        assert role_named(word.upper()) is not None
        assert names_role(word.upper())
    assert not names_role("Vitamin D")
