"""Measuring and screening a version: the end of an analysis, and of every correction."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from clinic.cohort.blocks.speech import Speech
from clinic.cohort.classifier import Classifier
from clinic.core.analysis import Analysis, Speaker
from clinic.core.screens import Prediction, Screen, Verdict
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.exports.rows import feature_row
from clinic.exports.task_rows import task_rows
from clinic.measures.catalogue import MEASURES, measure
from clinic.measures.sample import Sample
from clinic.scoring.sections import Sections
from clinic.screening.features import Row, rows_of_task, text_of
from clinic.screening.reference import Reference
from clinic.screening.subject import COMPARED


def assessed(
    analysis: Analysis,
    reference: Reference,
    classifier: Classifier | None,
    recording: Path | None = None,
) -> Analysis:
    """With its speakers worked out afresh from its version. Only a model needs the `recording`."""
    version, speakers = analysis.version, []
    sections = Sections.of(version)
    for name in version.transcript.streams:
        whole = Sample(sections.whole, name)
        is_all_connected = sections.connected_speech is sections.whole
        connected = whole if is_all_connected else Sample(sections.connected_speech, name)
        counts = {count: int(MEASURES[count].compute(connected) or 0) for count in COMPARED}
        unscreened = Screen(Verdict.NOT_ASSESSED, counts=counts)
        speakers.append(Speaker(name, version.roles[name], measure(whole), unscreened))
    analysis = screened(replace(analysis, speakers=tuple(speakers)), reference)
    return answered(
        analysis, prediction_for(analysis, classifier, recording) if classifier else None
    )


def screened(analysis: Analysis, reference: Reference) -> Analysis:
    """With its speakers, as they were measured, compared with this reference group."""
    speakers = (
        replace(speaker, screen=reference.screen(feature_row(analysis, speaker)))
        for speaker in analysis.speakers
    )
    return replace(analysis, speakers=tuple(speakers), reference=reference.group)


def prediction_for(
    analysis: Analysis, classifier: Classifier, recording: Path | None
) -> Prediction | None:
    """The model's answer for the patient, if there is one."""
    if (patient := analysis.patient) is None:
        return None
    row: Row = feature_row(analysis, patient)
    if classifier.task:
        own = [each for each in task_rows(analysis) if each["speaker"] == patient.name]
        if not (fitting := rows_of_task(own, classifier.task, may_lack=True)):
            return classifier.without_its_task()
        (row,) = fitting
    speech = partial(Speech.of, analysis, patient.name, text_of(row, "task"), recording)
    return classifier.predict(row, speech)


def answered(analysis: Analysis, prediction: Prediction | None) -> Analysis:
    """With this answer for the patient, in place of any earlier one."""
    speakers = (
        replace(speaker, prediction=prediction if speaker.role is Role.PATIENT else None)
        for speaker in analysis.speakers
    )
    return replace(analysis, speakers=tuple(speakers))


def filed(analysis: Analysis, recording: str, visit: Visit, path: str | None = None) -> Analysis:
    """The same results under another name, visit and, if given, input path.

    Where the age or the sex changes, so does the screen.
    """
    provenance, before = analysis.provenance, analysis.visit
    if path is not None:
        provenance = replace(provenance, settings={**provenance.settings, "path": path})
    analysis = replace(
        analysis,
        recording=recording,
        visit=visit.completed_by(provenance.stated_visit),
        provenance=provenance,
        unedited=analysis.unedited and filed(analysis.unedited, recording, visit, path),
    )
    is_same = (analysis.visit.age, analysis.visit.sex) == (before.age, before.sex)
    if is_same or not analysis.reference.makeup.counter:
        return analysis
    return screened(analysis, Reference.of(analysis.reference))
