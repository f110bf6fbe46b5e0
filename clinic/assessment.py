"""Measuring and screening a version: the end of an analysis, and of every correction."""

from dataclasses import replace

from clinic.core.analysis import Analysis, Speaker
from clinic.core.screens import Screen, Verdict
from clinic.core.transcript import Role
from clinic.measures.catalogue import measure
from clinic.measures.sample import Conversation, Sample
from clinic.screening.classifier import Classifier
from clinic.screening.reference import Reference
from clinic.writers.rows import feature_row


def assessed(analysis: Analysis, reference: Reference, classifier: Classifier | None) -> Analysis:
    """With its speakers worked out afresh from its version."""
    version = analysis.version
    conversation = Conversation.of(version.transcript, version.roles, version.left_out)
    speakers = []
    for name in version.transcript.streams:
        measures = measure(Sample(conversation, name))
        screen = reference.screen(measures)
        if analysis.in_doubt:
            screen = Screen(Verdict.NOT_ASSESSED)
        speakers.append(Speaker(name, version.roles[name], measures, screen))
    analysis = replace(analysis, speakers=tuple(speakers), reference=reference.group)
    return predicted(analysis, classifier)


def predicted(analysis: Analysis, classifier: Classifier | None) -> Analysis:
    """With the classifier's answer for the patient, in place of any earlier one."""
    speakers = []
    for speaker in analysis.speakers:
        prediction = None
        if classifier and speaker.role is Role.PATIENT:
            prediction = classifier.predict(feature_row(analysis, speaker))
        speakers.append(replace(speaker, prediction=prediction))
    return replace(analysis, speakers=tuple(speakers))
