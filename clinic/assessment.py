"""Measuring and screening a version: the end of an analysis, and of every correction."""

from dataclasses import replace

from clinic.core.analysis import Analysis, Speaker
from clinic.core.screens import Screen, Verdict
from clinic.core.transcript import Role
from clinic.core.visit import Visit
from clinic.measures.catalogue import MEASURES, measure
from clinic.measures.sample import Sample
from clinic.screening.classifier import Classifier
from clinic.screening.reference import Reference
from clinic.screening.subject import COMPARED
from clinic.tasks.sections import Sections
from clinic.writers.rows import feature_row


def assessed(analysis: Analysis, reference: Reference, classifier: Classifier | None) -> Analysis:
    """With its speakers worked out afresh from its version."""
    version, speakers = analysis.version, []
    sections = Sections.of(version)
    for name in version.transcript.streams:
        whole = Sample(sections.whole, name)
        is_all_connected = sections.connected_speech is sections.whole
        connected = whole if is_all_connected else Sample(sections.connected_speech, name)
        counts = {count: int(MEASURES[count].compute(connected) or 0) for count in COMPARED}
        unscreened = Screen(Verdict.NOT_ASSESSED, counts=counts)
        speakers.append(Speaker(name, version.roles[name], measure(whole), unscreened))
    return predicted(screened(replace(analysis, speakers=tuple(speakers)), reference), classifier)


def screened(analysis: Analysis, reference: Reference) -> Analysis:
    """With its speakers, as they were measured, compared with this reference group."""
    speakers = (
        replace(speaker, screen=reference.screen(feature_row(analysis, speaker)))
        for speaker in analysis.speakers
    )
    return replace(analysis, speakers=tuple(speakers), reference=reference.group)


def predicted(analysis: Analysis, classifier: Classifier | None) -> Analysis:
    """With the classifier's answer for the patient, in place of any earlier one."""
    speakers = []
    for speaker in analysis.speakers:
        prediction = None
        if classifier and speaker.role is Role.PATIENT:
            prediction = classifier.predict(feature_row(analysis, speaker))
        speakers.append(replace(speaker, prediction=prediction))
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
