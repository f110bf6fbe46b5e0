"""From a document to the version that corrections start from: its roles, tags and tasks.

What a user stated comes first, then what the file states, and only then clinic's own proposal.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.layers import Layer, LayerName
from clinic.core.likeness import same_speaker, was_split, wording_of
from clinic.core.statements import Statements, Topic
from clinic.core.transcript import Role, Transcript
from clinic.core.version import Version, with_ids
from clinic.dialogue.roles import assign_roles
from clinic.formats.document import Document
from clinic.pipeline.administrations import with_tests
from clinic.pipeline.models import ModelSet


def make_first_version(
    document: Document,
    statements: Statements,
    models: ModelSet,
    *,
    count_marks: bool,
    speaker_count: Fact,
) -> Version:
    """Tag a document, and settle its roles and tasks. `count_marks` counts its own marks."""
    if count_marks and document.marks is None:
        raise InputError("it has no disfluency marks of its own to count")
    speech = with_ids(document.transcript)
    chosen = {speaker: Role(role) for speaker, role in statements.roles.items()}
    assignment = assign_roles(speech, document.roles, chosen)
    left_out = document.left_out | _find_words_outside(speech, statements.start, statements.end)
    tagged = models.tag(speech)
    layers = {LayerName.TAGGER: Layer.of(speech, tagged.tags, tagged.surprisal)}
    if document.marks is not None:
        layers[LayerName.TRANSCRIBER] = Layer.of(speech, document.marks)

    roles_standing = Standing.PROPOSED if assignment.guessed else Standing.STATED
    if assignment.doubtful:
        roles_standing = Standing.OPEN
    facts = (Fact(Topic.ROLES, roles_standing), speaker_count)
    first = Version(
        speech,
        layers,
        assignment.roles,
        facts,
        LayerName.TRANSCRIBER if count_marks else LayerName.TAGGER,
        left_out_ids=left_out,
        stretch_names=document.task_names,
    )
    return with_tests(first, statements.tasks or document.tasks, statements.battery)


def follow_roles(
    statements: Statements, earlier: Analysis, transcript: Transcript, restated: Collection[str]
) -> Statements:
    """Give each role that was stated for the earlier analysis to whoever says those words here.

    "Speaker 2" of two may be "Speaker 3" of three. A role whose speaker is gone is dropped.
    """
    carried = {
        name: role
        for name, role in statements.roles.items()
        if name not in restated and earlier.provenance.statements.roles.get(name) == role
    }
    if not carried:
        return statements
    before, after = wording_of((earlier.unedited or earlier).version.speech), wording_of(transcript)
    names = {name: same_speaker(name, before, after) for name in carried}
    if earlier.provenance.source == "recognised":
        # One voice has turned out to be two people, and either may be the one who was meant.
        names = {old: new for old, new in names.items() if not was_split(old, before, after)}
    # Where two people have become one speaker, neither's role can be taken for that speaker's.
    counts = Counter(names.values())
    followed = {new: carried[old] for old, new in names.items() if new and counts[new] == 1}
    others = {name: role for name, role in statements.roles.items() if name not in carried}
    return replace(statements, roles=followed).updated_by(Statements(others))


def _find_words_outside(
    transcript: Transcript, start: float | None, end: float | None
) -> frozenset[int]:
    """Find the words whose middles, or else their passages', lie outside a time range."""
    if start is None and end is None:
        return frozenset()
    inside = transcript.between(start or 0, end)
    if not inside:
        raise InputError("nobody speaks in the time range")
    return frozenset(range(len(transcript.words))).difference(inside)
