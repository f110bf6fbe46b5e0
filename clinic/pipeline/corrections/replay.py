"""What follows from edits: the next version, measured and screened by the analysis's own recipe."""

from collections.abc import Sequence
from dataclasses import replace

from clinic.core.analysis import Analysis
from clinic.core.edits import Edit, WordEdit, replayed
from clinic.core.errors import InputError
from clinic.core.recipe import Component
from clinic.core.reference import Reference
from clinic.core.replacements import Replacement, ReplacementCause
from clinic.pipeline.assessment import measure_speakers
from clinic.pipeline.models import classifier_for, note_upgrades
from clinic.pipeline.released_tasks import with_released_tests


def with_edits(analysis: Analysis, edits: Sequence[Edit]) -> Analysis:
    """Apply further edits and measure again, noting any part of the recipe that is missing."""
    if not edits:
        return analysis
    if analysis.version.shared:
        raise InputError(
            "a shared copy can't be corrected, since its figures rest on words that it doesn't "
            "hold. Correct the original, and share it again"
        )
    unedited, all_edits = analysis.unedited or analysis, (*analysis.edits, *edits)
    recipe, replaced = unedited.provenance.recipe, list(unedited.replacements)
    substitutes = (edit.substitute for edit in all_edits if isinstance(edit, WordEdit))
    for substitute in dict.fromkeys(filter(None, substitutes)):
        replaced.append(
            Replacement(ReplacementCause.TAGGER_MISSING, "tagger", recipe.tagger, substitute)
        )
    if _has_whole_reference(unedited):
        reference = unedited.reference
    else:
        reference = Reference.load()
        recipe = replace(recipe, reference=reference.component)
        lost = Component(unedited.reference.name)
        replaced.append(
            Replacement(ReplacementCause.REFERENCE_NOT_STORED, "reference", lost, recipe.reference)
        )
    classifier = classifier_for(recipe)
    if recipe.classifier and not classifier:
        replaced.append(
            Replacement(ReplacementCause.CLASSIFIER_MISSING, "classifier", recipe.classifier)
        )
        recipe = replace(recipe, classifier=None)

    version = with_released_tests(replayed(analysis.version, edits), edits)
    edited = replace(
        analysis,
        version=version,
        provenance=replace(analysis.provenance, recipe=recipe, counted_from=version.counted_from),
        edits=all_edits,
        unedited=unedited,
        replacements=tuple(replaced),
    )
    return note_upgrades(measure_speakers(edited, reference, classifier))


def _has_whole_reference(analysis: Analysis) -> bool:
    """Say whether its reference group's figures were stored, or its language has no group."""
    return bool(analysis.reference.norms) or not analysis.version.speech.language.models.reference


def reassessed(analysis: Analysis) -> Analysis:
    """Measure and screen an unedited analysis again, after a change to its version."""
    reference = analysis.reference if _has_whole_reference(analysis) else Reference.load()
    return measure_speakers(analysis, reference, classifier_for(analysis.provenance.recipe))


def undone(analysis: Analysis) -> Analysis:
    """Take back the last edit."""
    return with_edits(analysis.unedited or analysis, analysis.edits[:-1])
