"""Cleans the texts that are not speech: names of tasks, tests and models, and a sheet's columns.

A text stays only if clinic itself wrote it, or if it is plain. Any other gets a pseudonym, which is
the same in every visit, so that tasks and groups can still be compared.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache

from clinic.core.options import TAGGERS
from clinic.core.reference import FILE_NAME as REFERENCE_FILE
from clinic.core.reference import Reference
from clinic.core.tasks import TaskKind
from clinic.exports.tables import TABLE_COLUMNS
from clinic.formats.tables.cells import column_key
from clinic.languages import ENGLISH, get_language, language_codes
from clinic.scoring.battery import load_battery, shipped_batteries
from clinic.scoring.marking.rules import rule_sets
from clinic.scoring.norms import shipped_norms
from clinic.sharing.finding.cues import cues_of
from clinic.sharing.finding.particulars import OLDEST_AGE
from clinic.sharing.key import Key
from clinic.sharing.plain import is_plain
from clinic.sheets.headings import Field, field_of
from clinic.speech.recognisers.weights import MODEL_NAMES
from clinic.system.files import MODELS

# A score or a measurement. A longer whole number may be a record's, a postcode or a year of birth.
_MEASUREMENT = re.compile(r"[-+<>]?(\d{1,3}([.,]\d+)?|[.,]\d+|\d{4}[.,]\d+)[%+]?", re.ASCII)
_LEADING_NUMBER = re.compile(r"\d{1,3}", re.ASCII)
_ISO_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d", re.ASCII)
_SITE_CODE = re.compile(r"((site|centre|center)[ _-]?)?([a-z]|\d\d?)", re.IGNORECASE)


@cache
def _shipped_texts() -> frozenset[str]:
    """Collect the names and citations that come with clinic."""
    texts = {*TaskKind, *TAGGERS, *MODEL_NAMES, *TABLE_COLUMNS, "Resemblyzer"}
    for code in language_codes():
        texts |= {code, *get_language(code).models.taggers}
    for rules in rule_sets().values():
        texts |= {rules.name, rules.label}
    for norms in shipped_norms():
        texts |= {norms.name, norms.source, norms.cue}
    for battery in map(load_battery, shipped_batteries()):
        texts |= {text for test in battery.tests for text in (test.name, test.cue, *test.items)}
    for path in MODELS.rglob(REFERENCE_FILE):
        reference = Reference.load(path.parent)
        texts |= {reference.name, reference.description}
    return frozenset(texts)


def is_identifying_column(heading: str) -> bool:
    """Say whether a sheet's heading is one such as "nhs_number", "dob" or "carer"."""
    if field_of(heading) in (Field.LABEL, Field.VISIT_NUMBER, Field.SITE):
        return False
    return not cues_of(ENGLISH).identifying_headings.isdisjoint(re.split(r"[\d_]+", heading))


class Labels:
    """The labels of one share. `names` are the words that are known to name someone in it."""

    def __init__(self, key: Key, names: Collection[str], kept_columns: Collection[str]) -> None:
        self._key, self._names = key, names
        self._kept_columns = set(map(column_key, kept_columns))
        self.coded_columns: set[str] = set()
        """The sheet's columns whose heading, or some of whose cells, got a pseudonym."""

    def clean(self, kind: str, text: str) -> str:
        """Return what stands for a text that a user may have written."""
        if text in _shipped_texts() or is_plain(text, self._names, abbreviations=text.isupper()):
            return text
        return self._key.label(kind, text)

    def clinics_own(self, text: str) -> str:
        """Return a text that only clinic writes, or "" if it doesn't look like one of those."""
        return text if text in _shipped_texts() or is_plain(text) else ""

    def column(self, heading: str, cell: str, patient: str) -> tuple[str, str]:
        """Return what stands for one of a sheet's own columns in a visit of this patient."""
        if heading in self._kept_columns:
            return heading, cell
        is_plain_heading = field_of(heading) or is_plain(heading, self._names, abbreviations=True)
        shown = heading if is_plain_heading else self._key.label("column", heading)
        cleaned = self._clean_cell(heading, cell.strip(), patient)
        if cleaned is None or shown != heading:
            self.coded_columns.add(heading)
        return shown, self._key.label(shown, cell.casefold()) if cleaned is None else cleaned

    def _clean_cell(self, heading: str, cell: str, patient: str) -> str | None:
        """Return what a cell can be shared as, or None if it needs a pseudonym."""
        if not cell:
            return cell
        if is_identifying_column(heading):
            return None
        if field_of(heading) is Field.SITE:  # Bath and Reading are plain words.
            return cell if _SITE_CODE.fullmatch(cell) else None
        age = _LEADING_NUMBER.search(cell) if "age" in heading.split("_") else None
        if age and int(age[0]) >= OLDEST_AGE:
            return str(OLDEST_AGE)
        if _ISO_DATE.fullmatch(cell):
            with suppress(ValueError):
                return self._key.shift(patient, cell)
        return cell if _MEASUREMENT.fullmatch(cell) or is_plain(cell, self._names) else None
