"""The headings that users give their columns, and the units that they write after them.

Headings are compared as `column_key` gives them, so "Age (yrs)" is "age_yrs". They have nothing to
do with the language that is spoken in a visit.
"""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple


class Field(StrEnum):
    """What a column holds."""

    RECORDING = "recording"
    PATIENT = "patient"
    DATE = "date"
    AGE = "age"
    SEX = "sex"
    EDUCATION = "education"
    EXAMINER = "examiner"
    PATIENT_SPEAKER = "patient_speaker"
    SPEAKERS = "speakers"
    START = "start"
    END = "end"
    TASK = "task"
    LABEL = "label"
    SPEAKER = "speaker"
    MMSE = "mmse"
    MOCA = "moca"
    ACE = "ace"
    CDR = "cdr"
    SITE = "site"
    VISIT_NUMBER = "visit_number"


_PERSON_HEADINGS = " ".join(
    f"{noun}_{kind} {noun}{kind}" if kind else noun
    for noun in ("person", "patient", "participant", "subject", "subj", "client", "pt")
    for kind in ("", "id", "code", "no", "nr", "num", "number", "identifier", "name")
)
# Where a sheet has several of a field's headings, the earliest one here counts.
_HEADINGS = {
    Field.RECORDING: (
        "recording recording_name file filename file_name recording_id audio_file transcript_file "
        "adressfname id"
    ),
    Field.PATIENT: f"{_PERSON_HEADINGS} pid mrn nhs_number hospital_number",
    Field.DATE: (
        "visit_date date date_of_visit visit assessment_date date_of_assessment recording_date "
        "date_of_recording date_recorded session_date date_of_session interview_date "
        "date_of_interview test_date date_of_test date_of_testing appointment_date "
        "date_of_appointment exam_date date_seen"
    ),
    Field.AGE: (
        "age age_at_visit age_at_assessment age_at_recording age_at_test age_at_testing "
        "age_at_interview patient_age participant_age"
    ),
    Field.SEX: "sex gender patient_sex participant_sex",
    Field.EDUCATION: (
        "education years_of_education educ edu years_education yrs_education yrs_of_education "
        "years_in_education years_of_schooling schooling"
    ),
    Field.EXAMINER: "examiner clinician interviewer assessor tester",
    Field.PATIENT_SPEAKER: (
        "patient_speaker participant_speaker patient_s_speaker patient_speaker_name "
        "patient_speaker_label patient_is who_is_the_patient which_speaker_is_the_patient"
    ),
    Field.SPEAKERS: (
        "speakers number_of_speakers n_speakers num_speakers no_of_speakers no_speakers "
        "speaker_count people_speaking"
    ),
    Field.START: (
        "start range_start analyse_from analyze_from start_time from begin onset start_at"
    ),
    Field.END: "end range_end analyse_to analyze_to end_time to stop offset end_at until",
    Field.TASK: "task task_name test section gem",
    Field.LABEL: "label dx diagnosis group class status",
    Field.SPEAKER: "speaker speaker_name speaker_label speaker_id role",
    Field.MMSE: "mmse smmse mini_mental",
    Field.MOCA: "moca",
    Field.ACE: "ace ace_iii ace_3 ace_r",
    Field.CDR: "cdr cdr_global global_cdr",
    Field.SITE: "site centre center",
    Field.VISIT_NUMBER: "visit_number visit_no session session_number session_no",
}
_YEARS = "in year years yr yrs y month months mo mths"
_SCORE = "score total raw points out of max 0 22 30 100"
_TIME = "in s sec secs second seconds ms m min mins minute minutes h hh mm ss"
# The words that may follow a heading. Any other makes it another column, such as "age_at_onset".
_UNITS = {
    Field.DATE: "d dd m mm mmm y yy yyyy",
    Field.AGE: _YEARS,
    Field.EDUCATION: _YEARS,
    Field.SEX: "m f x male female other 0 1 2 3",
    Field.START: _TIME,
    Field.END: _TIME,
    Field.MMSE: _SCORE,
    Field.MOCA: _SCORE,
    Field.ACE: _SCORE,
    Field.CDR: _SCORE,
}


class Heading(NamedTuple):
    field: Field
    rank: int
    """Its place among the field's headings. The lowest is the likeliest."""
    units: tuple[str, ...]
    """The words after it, such as ("yrs",) or ("dd", "mm", "yyyy")."""


_KNOWN = {
    name: (field, rank)
    for field, names in _HEADINGS.items()
    for rank, name in enumerate(names.split())
}


@lru_cache(maxsize=1 << 10)
def read_heading(column: str) -> Heading | None:
    """Split a column's key into a known heading and its units. Return None for any other."""
    words = column.split("_")
    for length in range(len(words), 0, -1):
        if known := _KNOWN.get("_".join(words[:length])):
            field, rank = known
            if set(words[length:]) <= set(_UNITS.get(field, "").split()):
                return Heading(field, rank, tuple(words[length:]))
    return None


def field_of(column: str) -> Field | None:
    """Return what a column with this key holds, if its heading is a known one."""
    heading = read_heading(column)
    return heading.field if heading else None


def units_of(column: str) -> tuple[str, ...]:
    """Return the words that follow a known heading."""
    heading = read_heading(column)
    return heading.units if heading else ()
