"""Measure and screen a transcript's speakers: the end of an analysis, and of every correction."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from clinic.cohort.blocks.speech import Speech
from clinic.cohort.classifier import Classifier
from clinic.core.analysis import Analysis, Speaker
from clinic.core.reference import Reference
from clinic.core.screens import Prediction, Screen, Verdict
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.formats.inputs import SoundFiles
from clinic.measures.catalogue import MEASURES, measure
from clinic.measures.row import FeatureRow, rows_by_task, select_task
from clinic.measures.sample import Sample
from clinic.scoring.scoresheet import apply_norms, score_tests
from clinic.scoring.sections import Sections
from clinic.screening.counts import COMPARED
from clinic.screening.screen import screen_speaker


def measure_speakers(
    analysis: Analysis,
    reference: Reference,
    classifier: Classifier | None,
    recording: SoundFiles | None = None,
) -> Analysis:
    """Measure and screen every speaker afresh, score the tests, and ask the cohort model.

    Only a model that listens to the sound needs the `recording`.
    """
    version, speakers = analysis.version, []
    sections = Sections.of(version)
    for name in version.transcript.streams:
        whole = Sample(sections.whole, name)
        is_all_connected = sections.connected_speech is sections.whole
        connected = whole if is_all_connected else Sample(sections.connected_speech, name)
        measures = measure(whole)
        # A count that the language doesn't have stays empty.
        compared = (count for count in COMPARED if measures[count] is not None)
        counts = {count: int(MEASURES[count].compute(connected) or 0) for count in compared}
        unscreened = Screen(Verdict.NOT_ASSESSED, counts=counts)
        speakers.append(Speaker(name, version.roles[name], measures, unscreened))
    scored = score_tests(replace(analysis, speakers=tuple(speakers)), sections.whole.dialogue)
    analysis = apply_reference(scored, reference)
    prediction = prediction_for(analysis, classifier, recording) if classifier else None
    return with_prediction(analysis, prediction)


def apply_reference(analysis: Analysis, reference: Reference) -> Analysis:
    """Compare every speaker with this reference group, without measuring them again."""
    speakers = tuple(
        replace(speaker, screen=screen_speaker(FeatureRow.of(analysis, speaker), reference))
        for speaker in analysis.speakers
    )
    return replace(analysis, speakers=speakers, reference=replace(reference, members=()))


def prediction_for(
    analysis: Analysis, classifier: Classifier, recording: Path | SoundFiles | None
) -> Prediction | None:
    """Ask a cohort model about the patient. Returns None if no speaker is the patient."""
    if (patient := analysis.patient) is None:
        return None
    row = FeatureRow.of(analysis, patient)
    if classifier.task:
        own = [each for each in rows_by_task(analysis) if each.speaker == patient.name]
        if not (fitting := select_task(own, classifier.task, may_lack=True)):
            return classifier.abstain_for_task()
        (row,) = fitting
    return classifier.predict(row, partial(Speech.of, analysis, row, recording))


def with_prediction(analysis: Analysis, prediction: Prediction | None) -> Analysis:
    """Return the analysis with this answer for the patient, in place of any earlier one."""
    speakers = tuple(
        replace(speaker, prediction=prediction if speaker.role is Role.PATIENT else None)
        for speaker in analysis.speakers
    )
    return replace(analysis, speakers=speakers)


def with_visit(
    analysis: Analysis, recording: str, visit: Visit, path: str | None = None
) -> Analysis:
    """Return the same results under another name, visit and, if given, input path.

    The screen and the percentiles follow any change in the patient's details.
    """
    provenance, before = analysis.provenance, analysis.visit
    if path is not None:
        provenance = replace(provenance, settings={**provenance.settings, "path": path})
    analysis = replace(
        analysis,
        recording=recording,
        visit=visit.completed_by(provenance.stated_visit),
        provenance=provenance,
        unedited=analysis.unedited and with_visit(analysis.unedited, recording, visit, path),
    )
    if analysis.scores and analysis.visit != before:
        analysis = apply_norms(analysis)
    is_same = (analysis.visit.age, analysis.visit.sex) == (before.age, before.sex)
    if is_same or not analysis.reference.makeup.counter:
        return analysis
    return apply_reference(analysis, analysis.reference)
