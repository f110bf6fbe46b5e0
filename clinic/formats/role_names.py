"""The role that a speaker's label states. "Patient" states one, and "Patient's wife" another."""

import re

from clinic.core.transcript import Role
from clinic.formats.headings import ROLES
from clinic.languages.segmenting import has_chinese

_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)
_LETTERS = re.compile(r"[^\W\d_]+")
_PART_BREAK = re.compile(r"[()\[\],/:]| [-–—] ")  # As in "Ann Lee (patient)".


def role_named(label: str) -> Role | None:
    """Return the role that a label such as "Doctor", "P01" or "Ann (patient)" wholly names."""
    if has_chinese(label):
        return _chinese_role(label)
    words = [word.lower() for word in _LETTERS.findall(_POSSESSIVE.sub("", label))]
    if words[:1] != ["dr"] and not ROLES.companions.isdisjoint(words):
        # "Husband (patient)" is the patient, but "Patient (wife)" may be the patient's wife.
        return None if _roles_of_parts(label) else Role.OTHER
    if _POSSESSIVE.search(label):
        return None
    if roles := _roles_of_parts(label):
        return roles.pop() if len(roles) == 1 else None
    return Role.CLINICIAN if _is_title_and_name(label) else None


def _chinese_role(label: str) -> Role | None:
    """Return the role that ends a Chinese label, as in 王医生 (Dr Wang) or 患者女儿."""
    letters = "".join(_LETTERS.findall(label))
    lists = {
        Role.OTHER: ROLES.companions,
        Role.PATIENT: ROLES.patients,
        Role.CLINICIAN: ROLES.clinicians,
    }
    return next((r for r in lists if letters.endswith(tuple(filter(has_chinese, lists[r])))), None)


def is_ambiguous(label: str) -> bool:
    """Tell whether the label may mislead: "P" may be the psychologist, and "Dr Lee" a patient."""
    return len("".join(_LETTERS.findall(label))) == 1 or _is_title_and_name(label)


def _roles_of_parts(label: str) -> set[Role]:
    parts = _PART_BREAK.split(label)
    roles = set()
    for part in parts:
        words = [word for word in _LETTERS.findall(part) if word.lower() not in ROLES.qualifiers]
        if len(words) != 1:
            continue
        word = words[0].lower()
        if len(word) == 1 and len(parts) > 1:  # An initial, as in "Smith, P."
            continue
        if word in ROLES.patients or (word == "pat" and words[0] != "Pat"):
            roles.add(Role.PATIENT)
        elif word in ROLES.clinicians:
            roles.add(Role.CLINICIAN)
    return roles


def _is_title_and_name(label: str) -> bool:
    """Tell whether a label is a title and a name, as "Dr de Vries" and "Nurse Brown" are."""
    title, *names = _LETTERS.findall(label) or [""]
    if title.lower() not in ROLES.titles or not names:
        return False
    return label.islower() or all(
        name[0].isupper() or name in ROLES.name_particles for name in names
    )
