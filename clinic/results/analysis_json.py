"""The versioned JSON that holds a whole analysis. docs/formats.md describes it.

Its top level is the latest version, for other programs to read. With `edits`, clinic itself
replays them on the `unedited` one, which gives the same with its layers apart.
"""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from clinic.core.account import Account
from clinic.core.analysis import Analysis
from clinic.core.edits import Edit, replayed
from clinic.core.errors import InputError
from clinic.core.identity import InputFile
from clinic.core.layers import LayerName
from clinic.core.recipe import Component, Provenance, Recipe
from clinic.core.screens import ReferenceGroup
from clinic.core.statements import Statements
from clinic.core.stored import StoredFormat
from clinic.core.visit import Visit
from clinic.formats.dispatch import naming
from clinic.results.stored_version import StoredVersion
from clinic.screening.reference import FORMAT as REFERENCE_FORMAT


class _Provenance(Struct, kw_only=True):
    source: str
    tagger: str
    counted_from: LayerName
    settings: dict[str, str | int | float]
    versions: dict[str, str]
    recipe: Recipe | None = None
    """None in version 1."""
    inputs: tuple[InputFile, ...] = ()
    part: str = ""
    accounts: tuple[Account, ...] = ()
    stated_visit: Visit = Visit()
    statements: Statements | None = None
    """None before version 3, whose `settings` are all that is known of them."""

    def __post_init__(self) -> None:
        if self.statements is None:
            stated = {name: self.settings.get(name) for name in ("speakers", "start", "end")}
            self.statements = msgspec.convert(stated, Statements)


class _Stored(StoredVersion, kw_only=True):
    format: Literal["clinic-analysis"]
    recording: str
    visit: Visit = Visit()
    roles_doubtful: bool = False
    count_doubtful: bool = False
    tasks_proposed: bool = False
    comment: str = ""
    provenance: _Provenance
    reference: ReferenceGroup
    corrections: tuple[str, ...]
    replaced: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    unedited: "_Stored | None" = None


def _from_version_1(data: bytes) -> _Stored:
    """It lacks a recipe and the reference's figures. Its corrections are only descriptions."""
    stored = msgspec.json.decode(data, type=_Stored)
    # The group that was shipped while version 1 was written.
    first = REFERENCE_FORMAT.decode(
        files(__package__).joinpath("first_reference.json").read_bytes()
    )
    reference = Component(stored.reference.name)
    if (stored.reference.name, stored.reference.typical) == (first.name, first.group.typical):
        stored.reference, reference = first.group, first.component
    provenance = stored.provenance
    name, _, checksum = provenance.tagger.rpartition(" ")
    recogniser = provenance.settings.get("asr_model")
    models = [each.prediction.model for each in stored.speakers if each.prediction]
    provenance.recipe = Recipe(
        Component(name, checksum),
        reference,
        recogniser=Component(str(recogniser)) if recogniser else None,
        classifier=Component(models[0]) if models else None,
    )
    return stored


FORMAT = StoredFormat("analysis", _Stored, version=3, migrations={1: _from_version_1})


def dumps(analysis: Analysis) -> bytes:
    return FORMAT.encode(_stored(analysis))


def loads(data: bytes) -> Analysis:
    stored = FORMAT.decode(data)
    try:
        analysis = _analysis(stored)
        if len(analysis.transcript.tags) != len(stored.tags):
            raise ValueError("the edits don't give the stored words")
    except (ValueError, LookupError) as error:
        raise InputError("this analysis is damaged, or clinic didn't write it") from error
    return analysis


def read_analysis(path: Path) -> Analysis:
    with naming(path):
        try:
            return loads(path.read_bytes())
        except OSError as error:
            raise InputError(error.strerror) from error


def _stored(analysis: Analysis) -> _Stored:
    return _Stored(
        format="clinic-analysis",
        recording=analysis.recording,
        visit=analysis.visit,
        roles_doubtful=analysis.roles_doubtful,
        count_doubtful=analysis.count_doubtful,
        tasks_proposed=analysis.version.tasks_proposed,
        comment=analysis.version.comment,
        provenance=msgspec.convert(analysis.provenance, _Provenance, from_attributes=True),
        reference=analysis.reference,
        corrections=analysis.corrections,
        replaced=analysis.replaced,
        edits=analysis.edits,
        unedited=_stored(analysis.unedited) if analysis.unedited else None,
        **msgspec.structs.asdict(StoredVersion.of(analysis)),
    )


def _analysis(stored: _Stored) -> Analysis:
    provenance = msgspec.convert(stored.provenance, Provenance, from_attributes=True)
    if stored.unedited is None:
        unedited, earlier = None, stored.corrections
        version = stored.first_version(stored.provenance.counted_from)
        version = replace(
            version,
            roles_doubtful=stored.roles_doubtful,
            count_doubtful=stored.count_doubtful,
            tasks_proposed=stored.tasks_proposed,
        )
    else:
        unedited = _analysis(stored.unedited)
        earlier, version = unedited.earlier_corrections, replayed(unedited.version, stored.edits)
    return Analysis(
        stored.recording,
        version,
        stored.speakers,
        stored.reference,
        replace(provenance, counted_from=version.counted_from),
        stored.visit,
        stored.edits,
        unedited,
        earlier,
        stored.replaced,
    )
