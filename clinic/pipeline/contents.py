"""Reading all the files of one visit: its recording, speaker turns and transcripts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from clinic.core.account import Account, Omission
from clinic.core.errors import InputError, NotATranscriptError
from clinic.core.likeness import Wording, wording_of
from clinic.core.plurals import counted
from clinic.core.transcript import Span
from clinic.formats.dispatch import (
    TRANSCRIPT_ENDINGS,
    TURN_ENDINGS,
    read_drafts,
    read_monologue,
    read_turns,
)
from clinic.formats.document import Document, Draft
from clinic.formats.inputs import SoundFiles, VisitFiles, as_text
from clinic.formats.unread import refuse_unread
from clinic.pipeline.language import SpokenLanguage
from clinic.pipeline.typed_parts import are_parts, join_parts


@dataclass
class VisitContents:
    """What a visit's files hold."""

    recording: SoundFiles | None = None
    turns: Sequence[Span] = ()
    drafts: list[tuple[str, dict[str, Draft]]] = field(default_factory=list)
    """Each transcript, after the name that its user knows it by."""

    @classmethod
    def read(cls, files: VisitFiles, *, is_one_voice: bool = False) -> "VisitContents":
        """Read a visit's files. Where it `is_one_voice`, a text needs no speaker's label."""
        for path in files.paths:
            refuse_unread(path)
        contents = cls(files.recording)
        recordings = contents.recording.paths if contents.recording else ()
        for path, name in files.named_paths():
            if path in recordings:
                continue
            try:
                if path.suffix.lower() not in TRANSCRIPT_ENDINGS:
                    raise NotATranscriptError(f"{path}: speaker turns need their recording")
                monologue = read_monologue(path) if is_one_voice else None
                contents.drafts.append((name, {"": monologue} if monologue else read_drafts(path)))
            except NotATranscriptError:
                if not (recordings and path.suffix.lower() in TURN_ENDINGS):
                    raise
                contents.turns = read_turns(path)
        return contents

    def accounts(self, part: str, spoken: SpokenLanguage) -> tuple[Account, ...]:
        """Say how each transcript of a recording was read. The last counts the foreign words."""
        accounts = [
            Account(as_text(name), parts[part].layout, parts[part].omissions.gathered())
            for name, parts in self.drafts
        ]
        if count := len(spoken.foreign):
            words = counted(count, "word of the visit that is", "words of the visit that are")
            omission = Omission(f"{words} not {spoken.language.name}")
            accounts[-1] = replace(accounts[-1], omissions=(*accounts[-1].omissions, omission))
        return tuple(accounts)

    def documents(self) -> dict[str, Document]:
        """Return the one document under "", or each of a table's by its recording's name."""
        if not self.drafts:
            return {}
        is_alone = len(self.drafts) == 1 and not self.recording
        if not is_alone and any("" not in parts for _, parts in self.drafts):
            raise InputError("a table of several recordings can't be combined with other files")
        if len(self.drafts) > 1:
            files = [(name, parts[""]) for name, parts in self.drafts]
            is_in_parts = are_parts(files) and not self.recording
            return {"": join_parts(files) if is_in_parts else Document.of_speakers(files)}
        return {part: Document.of([draft]) for part, draft in self.drafts[0][1].items()}


def read_documents(files: VisitFiles) -> dict[str, Document]:
    """Read a visit's transcripts, as `run` does, and leave its recording alone."""
    return VisitContents.read(files).documents()


def read_wording(files: VisitFiles) -> dict[str, Wording]:
    """Return the words of a visit's transcripts, for comparison; none if they are refused."""
    try:
        return {part: wording_of(each.transcript) for part, each in read_documents(files).items()}
    except InputError:
        return {}
