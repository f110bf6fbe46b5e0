"""Bringing back an export that a coder has edited, as corrections of its analysis."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from clinic.agreement.disputes import About, CodedTask, Coding, Disputes
from clinic.agreement.pairing import Pairing
from clinic.core.account import Omission, Omissions
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.transcript import Role
from clinic.formats.dispatch import naming, read_drafts
from clinic.formats.document import Document
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.returned_tags import ReturnedTags
from clinic.pipeline.corrections.settling import TAGS, adopt
from clinic.sheets.names import name_key

RETURNED_ENDINGS = (".csv", ".tsv", ".xlsx", ".eaf", ".textgrid")
_FEW_WORDS = 10
_MAX_MISSING_SHARE, _MAX_CHANGED_SHARE = 0.1, 0.5
_SAME_TIME_SECONDS = 0.002
_AGREEING_SHARE = 0.9  # Of a speaker's rows. The others were moved to them, and kept their role.
_UNSETTLED = {
    About.WORDS: "changes of words",
    About.SPEAKER: "changes of speaker",
    About.ROLE: "roles",
    About.EDIT_TERM: "edit terms",
    About.REPAIR: "repairs",
    About.UTTERANCE_END: "ends of utterances",
    About.LEFT_OUT: "words left out",
    About.TASK: "tasks",
}
# Reading an unedited export gives these too.
_USUAL_OMISSIONS = ("words marked as left out", "notes such as")


@dataclass(frozen=True)
class Returned:
    """One recording's part of an edited export."""

    recording: str
    """The name of the analysis that it was exported from."""
    document: Document
    omissions: tuple[Omission, ...]


@dataclass(frozen=True)
class Corrected:
    """An analysis with a coder's edits, and those of them that could not be applied."""

    analysis: Analysis
    new_edits: int
    problems: tuple[Omission, ...]


def read_returned(path: Path, names: Collection[str]) -> Iterator[Returned]:
    """Read a words.csv, an ELAN file or a TextGrid, and find each recording among the `names`."""
    if path.suffix.lower() not in RETURNED_ENDINGS:
        raise InputError(f"{path}: it is neither a table of words, an ELAN file nor a TextGrid")
    by_key = {name_key(name): name for name in names}
    for part, draft in read_drafts(path).items():
        with naming(path):
            document = Document.of([draft])
            stated = part or max((each.recording for each in document.codes.values()), default="")
            name = stated if stated in names else by_key.get(name_key(stated))
            if stated and name is None:
                raise InputError(f"it has a recording {stated}, which is not among the results")
            omissions = draft.omissions.gathered()
            unusual = (each for each in omissions if not each.reason.startswith(_USUAL_OMISSIONS))
            yield Returned(name or _named_by_file(path, names), document, tuple(unusual))


def _named_by_file(path: Path, names: Collection[str]) -> str:
    """Find the recording whose name begins a file's, as v1 begins "v1 checked.eaf"."""
    pattern = r"{}(?![^\W_])"
    fitting = [n for n in names if re.match(pattern.format(re.escape(n)), path.stem, re.IGNORECASE)]
    if not fitting and len(names) > 1:
        raise InputError("its name must begin with that of its recording")
    return max(fitting or names, key=len)


def bring_back(analysis: Analysis, returned: Returned) -> Corrected:
    """Correct an analysis until it says what the export does: words, speakers, tags and tasks."""
    if analysis.version.shared:
        raise InputError("a shared copy can't be corrected; correct the results that it is from")
    speech = replace(returned.document.transcript, language=analysis.transcript.language)
    document, problems = replace(returned.document, transcript=speech), Omissions()
    tags = ReturnedTags(analysis, document, problems)
    _refuse_other_words(tags.pairing)
    _note_parts_of_speech(analysis, document, tags.pairing, problems)
    _note_changed_times(analysis, document, tags.pairing, problems)
    coding = Coding(
        tags.transcript(),
        _roles(document, problems),
        document.left_out,
        _tasks(analysis, document, tags.pairing),
        is_export=True,
    )
    kinds = [kind for kind in _UNSETTLED if document.codes or kind not in TAGS]
    # A column or a tier that was deleted can't be told from one that was emptied.
    for kind, ours, theirs in (
        (About.TASK, analysis.tasks, coding.tasks),
        (About.LEFT_OUT, analysis.left_out, coding.left_out),
    ):
        if ours and not theirs:
            kinds.remove(kind)
            problems.add(f"the removal of all the {_UNSETTLED[kind]}")
    renamed = analysis
    for old_name, new_name in tags.pairing.speakers.items():
        if old_name not in speech.streams and new_name not in renamed.roles:
            renamed = Editor(renamed).rename(old_name, new_name)
    corrected = _adopt(renamed, coding, kinds, document, problems)
    count = len(corrected.edits) - len(analysis.edits)
    return Corrected(corrected, count, (*returned.omissions, *problems.gathered()))


def with_own_tags(analysis: Analysis, document: Document) -> Analysis:
    """Correct the new analysis of an export wherever the export has other tags or roles.

    What can't be applied is added to the account of how the file was read.
    """
    if not document.codes:
        return analysis
    problems, provenance = Omissions(), analysis.provenance
    roles = {} if provenance.statements.roles else _roles(document, problems)
    tags = ReturnedTags(analysis, document, problems)
    _note_parts_of_speech(analysis, document, tags.pairing, problems)
    coding = Coding(tags.transcript(), roles, analysis.left_out, (), is_export=True)
    corrected = _adopt(analysis, coding, [About.ROLE, *TAGS], document, problems)
    if not problems.gathered():
        return corrected
    first, *others = provenance.accounts
    accounts = (replace(first, omissions=(*first.omissions, *problems.gathered())), *others)

    def with_accounts(each: Analysis) -> Analysis:
        unedited = each.unedited and with_accounts(each.unedited)
        return replace(
            each, provenance=replace(each.provenance, accounts=accounts), unedited=unedited
        )

    return with_accounts(corrected)


def _adopt(
    analysis: Analysis,
    coding: Coding,
    kinds: Sequence[About],
    document: Document,
    problems: Omissions,
) -> Analysis:
    """Take the coding's side in all disputes of these kinds, and note those that are left."""
    corrected = adopt(analysis, coding, kinds)
    left = Disputes(corrected, coding)
    for dispute in left.find(*kinds):
        codes = document.codes.get(left.pairing.in_b.get(dispute.positions[0], -1))
        problem = f"{_UNSETTLED[dispute.about]} that conflict with the rest"
        problems.add(problem, codes.place if codes else "")
    return corrected


def _refuse_other_words(pairing: Pairing) -> None:
    total = sum(map(len, pairing.a.streams.values()))
    missing = total - len(pairing.in_b)
    if not pairing.is_one_recording or pairing.changes > max(
        _FEW_WORDS, _MAX_CHANGED_SHARE * total
    ):
        raise InputError(
            "too few of its words are this recording's. If its rows were sorted or filtered, "
            "bring them all back, in their first order"
        )
    if missing > max(_FEW_WORDS, _MAX_MISSING_SHARE * total):
        raise InputError(
            f"it lacks {missing:,} of the {total:,} words. Bring them all back, and mark any that "
            "are not to count as left out"
        )


def _note_parts_of_speech(
    analysis: Analysis, document: Document, pairing: Pairing, problems: Omissions
) -> None:
    """Note each part of speech that the tagger gives the word neither now, nor gave it at first."""
    now, first = analysis.transcript, (analysis.unedited or analysis).transcript
    for j, i in pairing.in_a.items():
        if (codes := document.codes.get(j)) and codes.pos not in ("", now.tags[i].pos):
            at_first = first.positions.get(now.words[i].id)
            if at_first is None or first.tags[at_first].pos != codes.pos:
                problems.add("parts of speech other than the tagger's", codes.place)


def _note_changed_times(
    analysis: Analysis, document: Document, pairing: Pairing, problems: Omissions
) -> None:
    """Note the words whose times were edited, which no correction can change."""
    words = analysis.transcript.words
    for stream in document.transcript.streams.values():
        last_end = None
        for j in (j for j in stream if j in pairing.in_a and j in document.codes):
            i, codes, word = pairing.in_a[j], document.codes[j], document.transcript.words[j]
            if (ours := words[i].span) and (theirs := word.span):
                # A tier's intervals can't overlap, so one may start later than its word.
                is_moved = abs(theirs.start - ours.start) > _SAME_TIME_SECONDS
                is_moved &= theirs.start != last_end
                if is_moved or abs(theirs.end - ours.end) > _SAME_TIME_SECONDS:
                    problems.add("changed times", codes.place)
            last_end = word.end


def _roles(document: Document, problems: Omissions) -> dict[str, Role]:
    """Return each speaker's role, as their tier or nearly all of their rows give it."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for position, codes in document.codes.items():
        if codes.role:
            counts[document.transcript.words[position].speaker][codes.role] += 1
    roles = dict(document.roles)
    for speaker, own in counts.items():
        ((role, count),) = own.most_common(1)
        if role in set(Role) and count >= _AGREEING_SHARE * own.total():
            roles[speaker] = Role(role)
        if role not in set(Role) or len(own) > 1:
            problems.add("roles that are unknown, or that differ among one speaker's rows")
    return roles


def _tasks(analysis: Analysis, document: Document, pairing: Pairing) -> list[CodedTask]:
    """Return the export's tasks. A tier gives a task by its times, which may hold other words."""
    timed = [(name, analysis.transcript.span_of(own)) for name, own in analysis.tasks]
    names: list[str] = []
    for j, word in enumerate(document.transcript.words):
        name = document.task_names.get(j, "")
        if (span := word.around) and j in pairing.in_a:
            middle = (span.start + span.end) / 2
            by_time = next((n for n, own in timed if own and own.start <= middle < own.end), "")
            if name == by_time:
                name = analysis.version.task_names.get(pairing.a.words[pairing.in_a[j]].id, "")
        elif j not in pairing.in_a and not name and names:
            name = names[-1]  # A row that was added, or one such as xxx.
        names.append(name)
    runs = (list(run) for name, run in groupby(range(len(names)), names.__getitem__) if name)
    return [CodedTask(names[run[0]], range(run[0], run[-1] + 1)) for run in runs]
