"""What coders hand in: corrections of a recording, or a second coding to settle it against."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from clinic.agreement.disputes import About, Coding, Dispute, Disputes
from clinic.agreement.pairing import Pairing
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.stored import StoredFormat
from clinic.formats.dispatch import naming
from clinic.pipeline.corrections.returned import Corrected, Returned, bring_back, read_returned
from clinic.pipeline.corrections.settling import adopt, settle
from clinic.results import analysis_json
from clinic.sheets.names import name_key
from clinic.system.files import write_files
from clinic.workspace.recording import DeletedError, Recording
from clinic.workspace.store import Workspace

_SECOND_FILE, _KEPT_FILE = "second_coding.json", "kept_disputes.json"


class _Kept(Struct):
    keys: list[str]
    """Each dispute's `key`."""


_KEPT = StoredFormat("list of settled disagreements", _Kept, version=1)

HandedIn = list[tuple[Recording, Returned | Analysis]]
"""Each recording with a coder's edited export of it, or with their whole analysis."""


@dataclass
class Outcome:
    """What became of some files, to tell the user."""

    corrections: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Coders:
    """A workspace's second codings, which lie in their recordings' folders."""

    workspace: Workspace

    def read(self, paths: Sequence[Path]) -> HandedIn:
        """Read coders' files, and find the recording that each part of them is of."""
        recordings = {each.name: each for each in self.workspace.recordings() if each.revision}
        by_key = {name_key(name): each for name, each in recordings.items()}
        found: HandedIn = []
        for path in paths:
            if path.suffix.lower() != ".json":
                found += [(recordings[r.recording], r) for r in read_returned(path, recordings)]
                continue
            theirs = analysis_json.read_analysis(path)
            if (recording := by_key.get(name_key(theirs.recording))) is None:
                raise InputError(f"{path}: no recording here is called {theirs.recording}")
            found.append((recording, theirs))
        names = [recording.name for recording, _ in found]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"two of the files are of {twice}; give one coder's at a time")
        return found

    def apply(self, handed_in: HandedIn) -> Outcome:
        """Correct each recording in one step. If any file is refused, none is changed."""
        outcome, results = Outcome(), []
        for recording, theirs in handed_in:
            corrected = self._correct(recording, self._latest(recording.id), theirs, outcome)
            results.append((recording, corrected))
        for recording, corrected in results:
            self.workspace.history.save_edits(
                recording.id, recording.revision, corrected.analysis, corrected.new_edits
            )
            outcome.corrections += corrected.new_edits
        return outcome

    def keep_as_second(self, handed_in: HandedIn) -> Outcome:
        """Store each as its recording's second coding, in place of any that it has."""
        outcome, codings = Outcome(), {}
        for recording, theirs in handed_in:
            first = self.workspace.history.first(recording.id)
            if isinstance(theirs, Analysis):
                _refuse_other_visit(recording, first, theirs)
                codings[recording.id] = theirs
            else:  # The coder has not seen what was corrected here.
                codings[recording.id] = self._correct(recording, first, theirs, outcome).analysis
        for key, coding in codings.items():
            self._write(key, _SECOND_FILE, analysis_json.dumps(coding))
        return outcome

    def recordings(self) -> list[Recording]:
        """List the recordings that have a second coding."""
        folder_of = self.workspace.folder_of
        return [r for r in self.workspace.recordings() if (folder_of(r.id) / _SECOND_FILE).exists()]

    def codings(self, key: str) -> tuple[Analysis, Analysis]:
        """Return a recording's own coding, A, and its second, B."""
        second = analysis_json.read_analysis(self.workspace.folder_of(key) / _SECOND_FILE)
        return self._latest(key), second

    def disputes(self, key: str) -> tuple[Analysis, dict[str, Dispute], int]:
        """Return coding A, its open disputes by their keys, and the number in which A was kept."""
        ours, theirs = self.codings(key)
        found = {each.key(ours): each for each in Disputes(ours, Coding.of(theirs)).find()}
        kept = self._kept(key)
        still_open = {name: each for name, each in found.items() if name not in kept}
        return ours, still_open, len(found) - len(still_open)

    def use_b(self, key: str, dispute_key: str) -> None:
        """Correct the recording as B has it. One that is gone was settled by another click."""
        revision = self._recording(key).revision
        ours, theirs = self.codings(key)
        coding = Coding.of(theirs)
        for dispute in Disputes(ours, coding).find():
            if dispute.key(ours) == dispute_key:
                settled = settle(ours, coding, dispute)
                count = len(settled.edits) - len(ours.edits)
                self.workspace.history.save_edits(key, revision, settled, count)

    def keep_a(self, key: str, dispute_key: str) -> None:
        with self.workspace.changing_files():
            keys = sorted({*self._kept(key), dispute_key})
            self._write(key, _KEPT_FILE, _KEPT.encode(_Kept(keys)))

    def open_again(self, key: str) -> None:
        """Make the disputes in which A was kept open again."""
        self._write(key, _KEPT_FILE, _KEPT.encode(_Kept([])))

    def _kept(self, key: str) -> list[str]:
        path = self.workspace.folder_of(key) / _KEPT_FILE
        return _KEPT.read(path).keys if path.exists() else []

    def _write(self, key: str, name: str, content: bytes) -> None:
        with self.workspace.changing_files():
            self._recording(key)  # An erased recording's folder must not come back.
            write_files(self.workspace.folder_of(key), {name: content})

    def _recording(self, key: str) -> Recording:
        if (recording := self.workspace.recording(key)) is None:
            raise DeletedError
        return recording

    def _latest(self, key: str) -> Analysis:
        analysis = self.workspace.history.latest(key)
        assert analysis is not None
        return analysis

    def _correct(
        self, recording: Recording, ours: Analysis, theirs: Returned | Analysis, outcome: Outcome
    ) -> Corrected:
        if isinstance(theirs, Analysis):
            _refuse_other_visit(recording, ours, theirs)
            analysis = adopt(ours, Coding.of(theirs), list(About))
            if left := len(Disputes(analysis, Coding.of(theirs)).find()):
                outcome.problems.append(f"{recording.name}: {left} of the differences")
            return Corrected(analysis, len(analysis.edits) - len(ours.edits), ())
        with naming(recording.name):
            corrected = bring_back(ours, theirs)
        outcome.problems += [f"{recording.name}: {each}" for each in corrected.problems]
        return corrected


def _refuse_other_visit(recording: Recording, ours: Analysis, theirs: Analysis) -> None:
    if not Pairing.of(ours.transcript, theirs.transcript).is_one_recording:
        raise InputError(f"{recording.name}: too few of the file's words are this recording's")
