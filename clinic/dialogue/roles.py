"""Giving each speaker a role, and knowing when that is in doubt."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.core.transcript import Role, Transcript, without_rival_patients
from clinic.dialogue.role_evidence import (
    RoleEvidence,
    answers_own_questions,
    asking_rate,
    count_questions,
    gather_evidence,
    pronouns_show_roles,
)
from clinic.formats.role_names import is_ambiguous, role_named

_CLEARLY_ASKS_MORE = 0.05  # In `asking_rate`. A doctor's exceeds their patient's by about 0.15.
_ENOUGH_TURNS = 2
_FEWEST_QUESTIONS, _QUESTIONS_RATIO = 3, 3
_PATIENTS_SHARE_AT_MOST = 0.35  # Of `companion_share`: a patient may well mention a daughter.
_COMPANIONS_SHARE_AT_LEAST = 0.5
_BYSTANDERS_SHARE_AT_MOST = 0.2  # Of the patient's answers.


class Assignment(NamedTuple):
    """Each speaker's role, and how sure that is."""

    roles: dict[str, Role]
    guessed: bool
    """Whether some role comes from what was said."""
    doubtful: bool
    """Whether someone else may well be the patient, so that a user must be asked."""


def assign_roles(
    transcript: Transcript, stated: Mapping[str, Role], chosen: Mapping[str, Role]
) -> Assignment:
    """Give each speaker a role: the user's choice, else the file's, else what the talk shows."""
    roles = _check_chosen(transcript, chosen)
    labelled, is_contradicted = _read_labels(transcript, stated)
    taken = set(roles.values()) - {Role.OTHER}
    roles = {name: role for name, role in labelled.items() if role not in taken} | roles
    rest = [name for name in transcript.streams if name not in roles]
    rest.sort(key=lambda name: (asking_rate(transcript, name), name))
    needs_patient = Role.PATIENT not in roles.values()
    needs_clinician = Role.CLINICIAN not in roles.values()
    is_by_elimination = bool(roles) and len(rest) == 1 and needs_patient != needs_clinician
    guessed = bool(rest) and (needs_patient or needs_clinician) and not is_by_elimination

    kept_for_patient = 1 if needs_patient else 0
    if needs_clinician and len(rest) > kept_for_patient:
        roles[rest.pop()] = Role.CLINICIAN
    doubtful = False
    if needs_patient and rest:
        clinicians = [name for name, role in roles.items() if role is Role.CLINICIAN]
        evidence = gather_evidence(transcript, clinicians)
        patient = max(rest, key=lambda n: evidence[n].as_patient - evidence[n].as_companion)
        roles[patient] = Role.PATIENT
        rivals = [evidence[name] for name in rest if name != patient]
        doubtful = is_contradicted or not _is_clear(evidence[patient], rivals)
        if len(transcript.streams) == 1:
            doubtful |= answers_own_questions(transcript, patient)
        elif not pronouns_show_roles(transcript.language):
            is_questioned = is_by_elimination or _is_questioned(transcript, patient, clinicians)
            doubtful = is_contradicted or bool(rivals) or not is_questioned
    everyone = {name: roles.get(name, Role.OTHER) for name in transcript.streams}
    return Assignment(everyone, guessed or doubtful, doubtful)


def _check_chosen(transcript: Transcript, chosen: Mapping[str, Role]) -> dict[str, Role]:
    """Check the user's roles, and key them by the transcript's spelling of each name."""
    speakers = {name.casefold(): name for name in transcript.streams}
    if unknown := [name for name in chosen if name.casefold() not in speakers]:
        raise InputError(
            f"no speaker is called {unknown[0]}; there are {', '.join(speakers.values())}"
        )
    roles = {speakers[name.casefold()]: Role(role) for name, role in chosen.items()}
    if list(roles.values()).count(Role.PATIENT) > 1:
        raise InputError("only one speaker can be the patient")
    return roles


def _read_labels(
    transcript: Transcript, stated: Mapping[str, Role]
) -> tuple[dict[str, Role], bool]:
    """Return the roles that the file states, and whether the talk belies a label such as "P"."""
    named = {name: stated.get(name) or role_named(name) for name in transcript.streams}
    # "Participant 1" and "Participant 2" say nothing, and nor do "Dr Lee" and "Dr Ito" alone.
    roles = without_rival_patients({name: role for name, role in named.items() if role})
    if len(named) > 1 and set(named.values()) == {Role.CLINICIAN}:
        return {}, False
    if len(named) == 1:
        return roles, False

    rates = {name: asking_rate(transcript, name) for name in named}

    def is_contradicted(name: str) -> bool:
        if name in stated or not is_ambiguous(name):
            return False
        lead = rates[name] - max(rate for other, rate in rates.items() if other != name)
        if roles[name] is Role.PATIENT:
            return lead > _CLEARLY_ASKS_MORE
        is_the_only_one = list(roles.values()).count(Role.CLINICIAN) == 1
        return is_the_only_one and lead < -_CLEARLY_ASKS_MORE

    kept = {name: role for name, role in roles.items() if not is_contradicted(name)}
    return kept, kept != roles


def _is_clear(patient: RoleEvidence, rivals: list[RoleEvidence]) -> bool:
    """Say whether the talk shows that this speaker, and none of the rivals, is the patient."""
    if not rivals:
        # A relative may be interviewed alone, about a patient who isn't there.
        return not (_is_companion(patient) and patient.as_companion > _ENOUGH_TURNS)
    if patient.as_patient < _ENOUGH_TURNS or patient.companion_share > _PATIENTS_SHARE_AT_MOST:
        return False
    bystanders_answers = _BYSTANDERS_SHARE_AT_MOST * patient.as_patient
    return all(
        (_is_companion(rival) and rival.as_companion > patient.as_companion)
        or (rival.as_patient <= bystanders_answers and rival.as_companion >= patient.as_companion)
        for rival in rivals
    )


def _is_questioned(transcript: Transcript, patient: str, clinicians: Sequence[str]) -> bool:
    """Say whether the clinicians ask far more questions than this speaker does."""
    asked = sum(count_questions(transcript, name) for name in clinicians)
    return asked >= max(_FEWEST_QUESTIONS, _QUESTIONS_RATIO * count_questions(transcript, patient))


def _is_companion(speaker: RoleEvidence) -> bool:
    return (
        speaker.as_companion >= _ENOUGH_TURNS
        and speaker.companion_share >= _COMPANIONS_SHARE_AT_LEAST
    )
