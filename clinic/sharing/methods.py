"""Builds the shared account of how an analysis was made, in the way that copying.py describes."""

import re
from collections.abc import Mapping
from typing import TypeVar

from msgspec import UNSET

from clinic.core.explanations import Explanation
from clinic.core.identity import InputFile
from clinic.core.method import MARKS, Method
from clinic.core.recipe import Component, Provenance, Recipe
from clinic.core.reference import Makeup, Reference
from clinic.core.replacements import Replacement, ReplacementCause
from clinic.core.screens import Prediction, Screen
from clinic.core.statements import Statements
from clinic.sharing.finding.particulars import OLDEST_AGE
from clinic.sharing.labels import Labels

_Value = TypeVar("_Value")
_MODEL_CHECKSUM = re.compile(rf"[0-9a-f]{{8}}(\+[0-9a-f]{{8}})*|{MARKS}")
_RELEASE = re.compile(r"\d[\d.]*(\+cpu|\+cu\d+)?")
_PACKAGES = ("clinic", "torch", "openai-whisper", "silero-vad")
_NUMERIC_SETTINGS = ("speakers", "start", "end")


def copy_provenance(provenance: Provenance, labels: Labels, sound_file: str) -> Provenance:
    """Copy the models and settings, without any input's name, path, checksum or account."""
    stated, settings, versions = provenance.statements, provenance.settings, provenance.versions
    return Provenance(
        source=labels.clinics_own(provenance.source),
        recipe=_copy_recipe(provenance.recipe, labels),
        counted_from=provenance.counted_from,
        settings={
            name: settings[name]
            for name in _NUMERIC_SETTINGS
            if isinstance(settings.get(name), int | float)
        },
        versions={
            name: versions[name] for name in _PACKAGES if _RELEASE.fullmatch(versions.get(name, ""))
        },
        inputs=(InputFile(sound_file, "", is_recording=True),) if sound_file else (),
        statements=Statements(speakers=stated.speakers, start=stated.start, end=stated.end),
    )


def _copy_recipe(recipe: Recipe, labels: Labels) -> Recipe:
    def copy(component: Component | None) -> Component | None:
        return component and _copy_component(component, labels)

    return Recipe(
        tagger=_copy_component(recipe.tagger, labels),
        reference=_copy_component(recipe.reference, labels),
        recogniser=copy(recipe.recogniser),
        voice_encoder=copy(recipe.voice_encoder),
        classifier=copy(recipe.classifier),
        language=labels.clinics_own(recipe.language),
        word_lists=copy(recipe.word_lists),
        task_model=copy(recipe.task_model),
        scoring_rules=copy(recipe.scoring_rules),
    )


def _copy_component(component: Component, labels: Labels) -> Component:
    """Copy a model's name and checksum, which say whether two sites' counts can be compared."""
    return Component(labels.clean("model", component.name), _checksum(component.checksum))


def _checksum(text: str) -> str:
    return text if _MODEL_CHECKSUM.fullmatch(text) else ""


def copy_replacement(replacement: Replacement, labels: Labels) -> Replacement | None:
    """Copy a change of recipe. One that is only a sentence from release 0.2.0 is not copied."""
    if replacement.cause is ReplacementCause.DESCRIBED:
        return None
    old, new = (
        each and _copy_component(each, labels) for each in (replacement.old, replacement.new)
    )
    return Replacement(replacement.cause, labels.clinics_own(replacement.part), old, new)


def copy_reference(reference: Reference, labels: Labels) -> Reference:
    """Copy a reference group's figures, without its members or the day on which it was made."""
    makeup = reference.makeup
    return Reference(
        name=labels.clean("model", reference.name),
        description=labels.clinics_own(reference.description),
        norms=_of_measures(reference.norms, labels),
        weights=reference.weights,
        threshold=reference.threshold,
        makeup=Makeup(
            sources=makeup.sources,
            counter=_checksum(makeup.counter),
            ages=tuple(min(age, OLDEST_AGE) for age in makeup.ages),
            male_share=makeup.male_share,
            recogniser=_checksum(makeup.recogniser),
        ),
        quantiles=_of_measures(reference.quantiles, labels),
        screened=_measure_names(reference.screened, labels),
        word_finding_threshold=reference.word_finding_threshold,
        size=reference.size,
        language=labels.clinics_own(reference.language),
        typical=_of_measures(reference.typical, labels),
    )


def copy_screen(screen: Screen, labels: Labels) -> Screen:
    return Screen(
        verdict=screen.verdict,
        percentiles=_of_measures(screen.percentiles, labels),
        drivers=_measure_names(screen.drivers, labels),
        explanation=screen.explanation and _copy_explanation(screen.explanation, labels),
        counts=_of_measures(screen.counts, labels),
        word_finding=screen.word_finding,
        word_finding_drivers=_measure_names(screen.word_finding_drivers, labels),
        stored_note=labels.clinics_own(screen.stored_note or "") or UNSET,
    )


def copy_prediction(prediction: Prediction, labels: Labels) -> Prediction:
    abstention = prediction.abstention
    return Prediction(
        model=labels.clean("model", prediction.model),
        positive=labels.clean("label", prediction.positive),
        probability=prediction.probability,
        abstention=_copy_explanation(abstention, labels) if abstention else abstention,
        drivers={labels.clean("feature", name): move for name, move in prediction.drivers.items()},
        demonstration=prediction.demonstration,
        target=labels.clean("feature", prediction.target),
        estimate=prediction.estimate,
        prevalence=prediction.prevalence,
        out_of_fold=prediction.out_of_fold,
        staleness=prediction.staleness,
        stored_abstention=labels.clean("reason", prediction.stored_abstention or "") or UNSET,
    )


def _copy_explanation(explanation: Explanation, labels: Labels) -> Explanation:
    def copy(value: str | int | Method) -> str | int | Method:
        if isinstance(value, Method):
            return Method(value.source, _checksum(value.counter), _checksum(value.recogniser))
        if isinstance(value, str):
            return labels.clinics_own(value) or labels.clean("feature", value)
        return value

    return Explanation(explanation.code, tuple(map(copy, explanation.values)))


def _of_measures(values: Mapping[str, _Value], labels: Labels) -> dict[str, _Value]:
    return {name: value for name, value in values.items() if labels.clinics_own(name)}


def _measure_names(names: tuple[str, ...], labels: Labels) -> tuple[str, ...]:
    return tuple(name for name in names if labels.clinics_own(name))
