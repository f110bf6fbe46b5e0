"""Attaching a label sheet: the labels, and what its other columns say of each visit."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from clinic.core.errors import InputError
from clinic.screening.features import Row, text_of
from clinic.screening.labels import Labels
from clinic.screening.matching import LabelledRow, match_labels
from clinic.sheets.dates import orders_of
from clinic.sheets.names import name_key
from clinic.sheets.visits import detail_headed, read_visit
from clinic.workspace.history import screen_again
from clinic.workspace.labels import set_label
from clinic.workspace.recording import present, set_columns
from clinic.workspace.store import Workspace

Details = dict[str, str | float | None]


@dataclass
class Attached:
    labels: int = 0
    details: list[str] = field(default_factory=list)
    """The columns that gave the visits' details."""
    covariates: list[str] = field(default_factory=list)
    """The other columns that were kept."""
    unread: list[str] = field(default_factory=list)
    """For each column that should have given a detail, why it couldn't."""
    replaced: list[str] = field(default_factory=list)
    """Each value that had been another, with what it was."""
    unmatched: list[str] = field(default_factory=list)


def attach(workspace: Workspace, labels: Labels, rows: Sequence[Row]) -> Attached:
    """All of it or none. `rows` are the speakers' as the user saw them."""
    matches, problems = match_labels(rows, labels.labels)
    labelled = {f"{row['recording']}: no label" for row in rows if row["label"]}
    done = Attached(len(matches), unmatched=[line for line in problems if line not in labelled])
    patients = [match for match in matches if match.is_patient]
    details = _details(patients, done)
    with workspace.database.writing() as db:
        for match in matches:
            set_label(db, match.row, match.label, match.code)
            for what, new in (("label", match.label), ("person", match.code)):
                if new and (old := text_of(match.row, what)) and name_key(old) != name_key(new):
                    done.replaced.append(f"{match.name}: the {what} was {old}")
        for match, own in zip(patients, details, strict=True):
            recording = present(db, text_of(match.row, "id"))
            facts = {
                name: match.covariates[name]
                for name in done.covariates
                if match.covariates.get(name)
            }
            before = recording.details.cells() | recording.sheet_columns
            changed = {name for name, value in (own | facts).items() if value != before.get(name)}
            done.replaced += [
                f"{match.name}: the {name} was {before[name]}"
                for name in sorted(changed)
                if before.get(name) not in (None, "")
            ]
            covariates = msgspec.json.encode(recording.sheet_columns | facts).decode()
            set_columns(db, recording.id, covariates=covariates, **own)
            if changed & {"age", "sex"}:
                screen_again(db, recording.id)
    return done


def _details(patients: Sequence[LabelledRow], done: Attached) -> list[Details]:
    """Each one's age, date and so on. A column counts only if all of its cells can be read."""
    details: list[Details] = [{} for _ in patients]
    for column in dict.fromkeys(name for match in patients for name in match.covariates):
        detail, texts = detail_headed(column), [m.covariates.get(column, "") for m in patients]
        if not detail:
            done.covariates.append(column)
            continue
        if any(detail in each for each in details):
            done.unread.append(f"`{column}`: another column already gives the {detail}")
            continue
        try:
            orders = orders_of(texts if detail == "visit" else ())
            values = [read_visit({detail: text}, orders).cells()[detail] for text in texts]
        except InputError as error:
            done.unread.append(f"`{column}`: {error}")
            continue
        done.details.append(column)
        for own, value in zip(details, values, strict=True):
            if value not in (None, ""):
                own[detail] = value
    return details
