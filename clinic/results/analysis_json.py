"""The versioned JSON that holds a whole analysis. docs/developer/stored-formats.md describes it.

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
from clinic.core.corrections import Correction
from clinic.core.edits import Edit, replayed
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Facts, Standing
from clinic.core.identity import InputFile
from clinic.core.layers import LayerName
from clinic.core.questions import QuestionCode
from clinic.core.recipe import Component, Provenance, Recipe
from clinic.core.reference import FORMAT as REFERENCE_FORMAT
from clinic.core.reference import Reference
from clinic.core.replacements import Replacement, ReplacementCause
from clinic.core.scores import ScoredTest, ScoreTotal
from clinic.core.sharing import SharedCopy
from clinic.core.statements import Statements, Topic
from clinic.core.stored import StoredFormat
from clinic.core.visit import Visit
from clinic.formats.dispatch import naming
from clinic.languages import get_language
from clinic.pipeline.models import note_upgrades
from clinic.pipeline.released_tasks import with_released_tests
from clinic.results.stored_version import StoredVersion, without_sentences
from clinic.scoring.scoresheet import score_tests

# What releases 0.1.0 and 0.2.0 wrote for the corrections that have no edit to replay.
_RELEASED_CORRECTIONS = {
    "tags accepted": Correction.TAGS_ACCEPTED,
    "tags added": Correction.TAGS_ADDED,
    "tags rejected": Correction.TAGS_REJECTED,
    "stretch left out": Correction.LEFT_OUT,
    "stretch put back": Correction.PUT_BACK,
    "counted from the tagger": Correction.COUNTED_FROM_TAGGER,
    "counted from the marks": Correction.COUNTED_FROM_MARKS,
    "roles set": Correction.ROLES_SET,
    "number of speakers given": Correction.COUNT_GIVEN,
    "words changed": Correction.WORDS_CHANGED,
    "words moved to another speaker": Correction.WORDS_MOVED,
    "speaker renamed": Correction.SPEAKER_RENAMED,
    "speakers merged": Correction.SPEAKERS_MERGED,
}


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
    """The whole file.

    The flags, `corrections`, `replaced` and `open_questions` are derived for other programs.
    Clinic reads the `facts`, `edits`, `earlier_corrections` and `replacements` instead.
    """

    format: Literal["clinic-analysis"]
    recording: str
    visit: Visit = Visit()
    roles_doubtful: bool = False
    count_doubtful: bool = False
    tasks_proposed: bool = False
    comment: str = ""
    provenance: _Provenance
    reference: Reference
    corrections: tuple[str, ...]
    replaced: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    unedited: "_Stored | None" = None
    facts: Facts = ()
    open_questions: tuple[QuestionCode, ...] = ()
    earlier_corrections: tuple[Correction, ...] = ()
    replacements: tuple[Replacement, ...] = ()
    scores: tuple[ScoredTest, ...] = ()
    totals: tuple[ScoreTotal, ...] = ()
    shared: SharedCopy | None = None


def _from_version_2(data: bytes) -> _Stored:
    """Read version 2, which has flags and sentences in place of facts and codes."""
    stored = msgspec.json.decode(data, type=_Stored)
    _add_codes(stored)
    if stored.unedited:
        _add_codes(stored.unedited)
    return stored


def _add_codes(stored: _Stored) -> None:
    """Fill in the facts and the codes from the flags and sentences of versions 1 and 2."""
    statements = stored.provenance.statements or Statements()
    is_estimated = stored.provenance.source == "recognised" and not statements.speakers

    def standing(*, is_proposed: bool, is_open: bool = False) -> Standing:
        if is_open:
            return Standing.OPEN
        return Standing.PROPOSED if is_proposed else Standing.STATED

    stored.facts = (
        Fact(Topic.LANGUAGE, Standing.PROPOSED),
        Fact(
            Topic.ROLES, standing(is_proposed=stored.roles_guessed, is_open=stored.roles_doubtful)
        ),
        Fact(Topic.SPEAKERS, standing(is_proposed=is_estimated, is_open=stored.count_doubtful)),
        Fact(Topic.TASKS, standing(is_proposed=stored.tasks_proposed)),
    )
    stored.earlier_corrections = tuple(
        _RELEASED_CORRECTIONS.get(text, Correction.OTHER) for text in stored.corrections
    )
    stored.replacements = tuple(
        Replacement(ReplacementCause.DESCRIBED, description=text) for text in stored.replaced
    )


def _from_version_1(data: bytes) -> _Stored:
    """Read version 1, which also lacks a recipe, the reference's figures and the edits."""
    stored = _from_version_2(data)
    # The group that was shipped while version 1 was written.
    first = REFERENCE_FORMAT.decode(
        files(__package__).joinpath("first_reference.json").read_bytes()
    )
    reference = Component(stored.reference.name)
    if (stored.reference.name, stored.reference.typical) == (first.name, first.typical):
        stored.reference, reference = first, first.component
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


FORMAT = StoredFormat(
    "analysis", _Stored, version=3, migrations={1: _from_version_1, 2: _from_version_2}
)


def dumps(analysis: Analysis) -> bytes:
    return FORMAT.encode(_to_stored(analysis))


def loads(data: bytes) -> Analysis:
    stored = FORMAT.decode(data)
    try:
        analysis = _from_stored(stored)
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


def _to_stored(analysis: Analysis) -> _Stored:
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
        facts=analysis.facts,
        open_questions=tuple(question.code for question in analysis.open_questions),
        earlier_corrections=analysis.earlier_corrections,
        replacements=analysis.replacements,
        scores=analysis.scores,
        totals=analysis.totals,
        shared=analysis.version.shared,
        unedited=_to_stored(analysis.unedited) if analysis.unedited else None,
        **msgspec.structs.asdict(StoredVersion.of(analysis)),
    )


def _from_stored(stored: _Stored) -> Analysis:
    provenance = msgspec.convert(stored.provenance, Provenance, from_attributes=True)
    if stored.unedited is None:
        unedited, earlier = None, stored.earlier_corrections
        language = get_language(provenance.recipe.language)
        version = stored.first_version(stored.provenance.counted_from, stored.facts, language)
        if stored.shared:
            version = replace(
                version,
                comment=stored.comment,
                shared=stored.shared,
                shared_tags=stored.counted_tags(),
            )
    else:
        unedited = _from_stored(stored.unedited)
        earlier, version = unedited.earlier_corrections, replayed(unedited.version, stored.edits)
    analysis = Analysis(
        stored.recording,
        version,
        tuple(map(without_sentences, stored.speakers)),
        stored.reference,
        replace(provenance, counted_from=version.counted_from),
        stored.visit,
        stored.edits,
        unedited,
        earlier,
        stored.replacements,
        stored.scores,
        stored.totals,
    )
    if version.released:
        analysis = score_tests(replace(analysis, version=with_released_tests(version)))
    if [score.key for score in analysis.scores] != [given.key for given in analysis.version.tests]:
        raise ValueError("the scores are not those of the tests")
    return note_upgrades(analysis)
