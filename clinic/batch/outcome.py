"""What became of one input, and what its user should be told of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError
from clinic.core.statements import Topic
from clinic.formats.inputs import VisitFiles

_LISTED = 10  # Names in a message.


@dataclass(frozen=True)
class Outcome:
    error: ClinicError | None = None
    skipped: bool = False
    """The error is no failure: the input is a read-me, say, or a copy."""
    remarks: Sequence[str] = ()


def listed(names: Sequence[str]) -> str:
    """Join the first few names for a message, and count the rest."""
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def remarks_on(files: VisitFiles, analyses: Sequence[Analysis]) -> list[str]:
    """Say what was left out of a visit's files, and what needs the user. No speech is quoted."""
    remarks = []
    for analysis in analyses:
        part = analysis.provenance.part
        name = " and ".join(map(str, files.paths)) + (f", recording {part}" if part else "")
        remarks += [f"{name}: {remark}" for remark in _remarks(analysis)]
    for path in files.paths[len(analyses[0].provenance.inputs) :]:
        remarks.append(f"skipped {path}: it is neither a transcript nor a list of speaker turns")
    return remarks


def _remarks(analysis: Analysis) -> Iterator[str]:
    accounts, transcript = analysis.provenance.accounts, analysis.transcript
    who = "; ".join(
        f"{speaker.name} ({speaker.role}) {speaker.measures['words']:,}"
        for speaker in analysis.speakers
    )
    if any(account.omissions for account in accounts):
        lines = [f"words counted: {who}"]
        for account in accounts:
            where = f" in {account.file}" if len(accounts) > 1 else ""
            lines += [f"Layout{where}: {account.layout}"] if account.layout else []
            lines += [f"Not counted{where}: {omission}" for omission in account.omissions]
        yield "\n  ".join(lines)
    if analysis.is_corrected:
        yield f"it is counted with a coder's corrections: {analysis.corrected}"
    if analysis.provenance.source == "aligned" and not transcript.has_word_times:
        spoken = [i for stream in transcript.streams.values() for i in stream]
        timed = sum(transcript.spans[i] is not None for i in spoken)
        yield (
            f"only {timed:,} of the transcript's {len(spoken):,} words were found in the "
            "recording. All are counted, but pauses and rates of speech are not measured"
        )
    details = [each for each in analysis.next_questions if each.topic is Topic.DETAILS]
    for question in analysis.next_questions:
        if question not in details[1:]:  # One sheet answers them all, so one line will do.
            yield question.advise_command(list(analysis.roles))
