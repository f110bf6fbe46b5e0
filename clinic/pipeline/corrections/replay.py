"""What follows from edits: the next version, measured and screened by the analysis's own recipe."""

from collections.abc import Sequence
from dataclasses import replace

from clinic.core.analysis import Analysis
from clinic.core.edits import Edit, WordEdit, replayed
from clinic.pipeline.assessment import assessed
from clinic.pipeline.models import classifier_for
from clinic.screening.reference import Reference


def with_edits(analysis: Analysis, edits: Sequence[Edit]) -> Analysis:
    """The analysis after these further edits. It says what of its recipe they had to replace."""
    if not edits:
        return analysis
    unedited, all_edits = analysis.unedited or analysis, (*analysis.edits, *edits)
    recipe, replaced = unedited.provenance.recipe, list(unedited.replaced)
    substitutes = (edit.substitute for edit in all_edits if isinstance(edit, WordEdit))
    for substitute in dict.fromkeys(filter(None, substitutes)):
        replaced.append(
            f"Changed utterances were tagged by {substitute}, since {recipe.tagger} is not here."
        )
    if unedited.reference.norms:
        reference = Reference.of(unedited.reference)
    else:
        reference = Reference.load()
        recipe = replace(recipe, reference=reference.component)
        replaced.append(
            f"The screen compares with {reference.name}, since the figures of "
            f"{unedited.reference.name} were not stored. Analyse the files again to use those."
        )
    classifier = classifier_for(recipe)
    if recipe.classifier and not classifier:
        replaced.append(f"The model {recipe.classifier.name} is not here, so its answer is gone.")
        recipe = replace(recipe, classifier=None)

    version = replayed(analysis.version, edits)
    edited = replace(
        analysis,
        version=version,
        provenance=replace(analysis.provenance, recipe=recipe, counted_from=version.counted_from),
        edits=all_edits,
        unedited=unedited,
        replaced=tuple(replaced),
    )
    return assessed(edited, reference, classifier)


def reassessed(analysis: Analysis) -> Analysis:
    """Measure and screen an unedited analysis again, after a change to its version."""
    reference = Reference.of(analysis.reference) if analysis.reference.norms else Reference.load()
    return assessed(analysis, reference, classifier_for(analysis.provenance.recipe))


def undone(analysis: Analysis) -> Analysis:
    """Without its last edit."""
    return with_edits(analysis.unedited or analysis, analysis.edits[:-1])
