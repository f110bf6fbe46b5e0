"""Analyses that are made without a tagger: from a file's own marks, or from given tags."""

from dataclasses import replace

from clinic.core.analysis import Analysis
from clinic.core.layers import Layer, LayerName
from clinic.core.recipe import Component, Provenance, Recipe
from clinic.core.reference import Reference
from clinic.core.transcript import Role, Tags
from clinic.core.version import Version, with_ids
from clinic.exports.formats import EXPORTS
from clinic.formats.dispatch import read_drafts
from clinic.formats.document import Document
from clinic.pipeline.assessment import measure_speakers

REFERENCE = Reference.load()


def analysis_of(document, **provenance):
    speech, layer = with_ids(document.transcript), LayerName.TRANSCRIBER
    tags = document.marks or [Tags()] * len(speech.words)
    version = Version(
        speech,
        {layer: Layer.of(speech, tags)},
        {name: document.roles.get(name, Role.OTHER) for name in speech.streams},
        counted_from=layer,
        left_out_ids=document.left_out,
        stretch_names=document.task_names,
    )
    made = Provenance("transcript", Recipe(Component("none"), REFERENCE.component), layer)
    made = replace(made, **provenance)
    analysis = Analysis("visit 1", version, (), REFERENCE, made, document.visit)
    return measure_speakers(analysis, REFERENCE, None)


def read(path):
    return analysis_of(Document.of([read_drafts(path)[""]]))


def exported(analysis, name, folder):
    path = folder / f"export{EXPORTS[name].ending}"
    path.write_bytes(EXPORTS[name].write(analysis))
    return path


def omissions(path):
    return [str(each) for each in read_drafts(path)[""].omissions.gathered()]


def counts(analysis, name="words"):
    return {speaker.name: speaker.measures[name] for speaker in analysis.speakers}
