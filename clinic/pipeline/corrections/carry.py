"""Carrying a user's work over from one analysis of a visit to the next.

Each edit of words or tags is made again, in order, on the words that correspond. Tasks, names and
roles are carried as they stood at the end. Whatever has no clear counterpart is counted as lost.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import structs

from clinic.core import edits
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.version import Version
from clinic.pipeline.corrections.carry_speakers import SpeakerCarrier
from clinic.pipeline.corrections.carry_tasks import carry_tasks
from clinic.pipeline.corrections.draft import DraftAnalysis
from clinic.pipeline.corrections.losses import Loss, Losses

_TagEdit = edits.Accept | edits.Reject | edits.MarkEditTerm | edits.EndUtterance


class Carried(NamedTuple):
    analysis: Analysis
    losses: Losses
    speakers: dict[str, str]
    """The name in the new analysis of each earlier speaker who is clearly there."""


def carry_over(earlier: Analysis, new: Analysis, *, count_given: bool = False) -> Carried:
    """Give `new` the corrections, names, roles, tasks and comment of `earlier`.

    `count_given` says that the user has just stated the number of speakers, so that no earlier
    merge or added speaker may change it.
    """
    old = (earlier.unedited or earlier).version
    draft = DraftAnalysis(new, old.speech)
    speakers = SpeakerCarrier(draft, earlier, new, count_given=count_given)
    for edit in earlier.edits:
        if isinstance(edit, edits.Move | edits.Merge):
            speakers.regroup(edit, old)
        elif loss := _repeat_edit(draft, edit, old):
            draft.losses[loss] += 1
        old = edit.apply(old)
    names = speakers.finish()
    carry_tasks(draft, earlier)
    if old.comment and old.comment != draft.version.comment:
        draft.add(edits.Comment(old.comment))
    if old.name_verdicts.items() - draft.version.name_verdicts.items():
        draft.add(edits.MarkNames(dict(old.name_verdicts)))
    draft.losses[Loss.UNRECORDED] = len(earlier.unrecorded_corrections)
    return Carried(draft.finish(), dict(+draft.losses), names)


def _repeat_edit(draft: DraftAnalysis, edit: edits.Edit, old: Version) -> Loss | None:
    """Make an edit of `old` again if it is about words, or else return what is lost with it."""
    if isinstance(edit, _TagEdit):
        return None if _repeat_tags(draft, edit, old) else Loss.TAGS
    if isinstance(edit, edits.Rewrite):
        return None if _repeat_rewrite(draft, edit, old) else Loss.WORDS
    if isinstance(edit, edits.LeaveOut | edits.PutBack):
        if not (found := draft.find_stretch(old, edit.words.positions(old))):
            return Loss.LEFT_OUT
        draft.add(structs.replace(edit, words=draft.stretch(found[0], found[-1])))
    elif isinstance(edit, edits.JudgeFinding):
        if not (judged := draft.positions([edit.words.first])):
            return Loss.FINDING
        draft.add(structs.replace(edit, words=draft.stretch(judged[0], judged[0])))
    elif isinstance(edit, edits.CountFrom) and edit.layer is not draft.version.counted_from:
        if edit.layer not in draft.version.layers:
            return Loss.LAYER
        draft.add(edit)
    return None


def _repeat_tags(draft: DraftAnalysis, edit: _TagEdit, old: Version) -> bool:
    """Repeat an edit of tags, if its words are all there, with none come between them."""
    selected = edit.words.ids(old)
    found = draft.positions(selected)
    if len(found) < len(selected) or found[-1] - found[0] >= len(selected):
        return False

    def translate(ids: Sequence[int]) -> tuple[int, ...]:
        return tuple(draft.ids[word] for word in ids if word in draft.ids)

    edit = structs.replace(edit, words=draft.stretch(found[0], found[-1]))
    if isinstance(edit, edits.Reject):
        edit = structs.replace(edit, interruptions=translate(edit.interruptions))
    elif isinstance(edit, edits.Accept):
        marks = []
        for mark in edit.repairs:
            own = draft.positions((*mark.reparandum, *mark.repair))
            speakers = {draft.version.speech.words[position].speaker for position in own}
            if len(own) < len(mark.reparandum) + len(mark.repair) or len(speakers) > 1:
                return False
            reparandum, repair = translate(mark.reparandum), translate(mark.repair)
            marks.append(structs.replace(mark, reparandum=reparandum, repair=repair))
        edit = structs.replace(edit, edit_terms=translate(edit.edit_terms), repairs=tuple(marks))
    draft.add(edit)
    return True


def _repeat_rewrite(draft: DraftAnalysis, edit: edits.Rewrite, old: Version) -> bool:
    """Put the user's words in place of those that were heard there, unless they already are."""
    selected, texts = edit.words.positions(old), [word.text for word in edit.new]
    start, stop = draft.find_edges(old, selected)
    if start is None or stop is None:
        return False
    # The new analysis may have heard, beside the selection, the very word that the user added.
    words, matched = draft.version.speech.words, set(draft.ids.values())
    wide_start, wide_stop = start, stop
    while wide_start > 0 and words[wide_start - 1].id not in matched:
        wide_start -= 1
    while wide_stop < len(words) and words[wide_stop].id not in matched:
        wide_stop += 1

    normalise = old.speech.language.normalise
    adds_words, wanted = len(texts) > len(selected), list(map(normalise, texts))
    places = [(start, stop)]
    if adds_words:
        places += [(wide_start, stop), (start, wide_stop), (wide_start, wide_stop)]
    heard = [(a, b) for a, b in places if [normalise(w.text) for w in words[a:b]] == wanted]
    if heard:
        start, stop = heard[0]
    elif stop - start != len(selected) or (adds_words and (start, stop) != places[-1]):
        return False

    if [word.text for word in words[start:stop]] != texts:
        try:
            draft.make(lambda editor: editor.rewrite(range(start, stop), " ".join(texts)))
        except InputError:  # They are the words of several speakers.
            return False
    written = draft.version.ids_at(range(start, start + len(texts)))
    draft.ids.update(zip((word.id for word in edit.new), written, strict=True))
    return True
