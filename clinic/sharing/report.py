"""What a share tells its user. It names nobody, and quotes no speech."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from clinic.core.plurals import counted
from clinic.core.sharing import Identifier

VOICE_WARNING = "The names are silenced in the sound, but a voice still identifies its speaker."
CHECK_ADVICE = (
    "Some names are always missed, and a life story can identify someone without any. "
    "Read the words before they leave the clinic."
)


@dataclass
class ShareReport:
    """The outcome of one share. `str` gives it in sentences."""

    out: Path
    key: Path
    """The readable copy of the key, which stays behind."""
    visits: int = 0
    recordings: dict[str, str] = field(default_factory=dict)
    """Each recording's pseudonym."""
    replaced: Counter[Identifier] = field(default_factory=Counter)
    """How many words of each kind were replaced."""
    without_words: Counter[str] = field(default_factory=Counter)
    """By the reason for it, the visits that were shared without their words."""
    without_code: int = 0
    with_sound: int = 0
    without_sound: int = 0
    """The visits whose sound was asked for, and can't be shared."""
    without_export: Counter[str] = field(default_factory=Counter)
    coded_columns: list[str] = field(default_factory=list)

    def remarks(self) -> list[str]:
        """Return the sentences that hold however the share was asked for."""
        counts = ", ".join(f"{kind} {count:,}" for kind, count in self.replaced.most_common())
        remarks = [f"Words replaced: {counts or 'none'}."]
        for reason, count in self.without_words.items():
            remarks.append(
                f"{reason}, so the words of {counted(count, 'visit')} are "
                "withheld. The tags, times, measures and scores are there."
            )
        if self.coded_columns:
            remarks.append(f"Columns with pseudonyms: {', '.join(self.coded_columns)}.")
        if self.without_code and self.visits > 1:
            remarks.append(
                f"There is no patient code for {counted(self.without_code, 'visit')}, so "
                "nothing in the shared results shows which of those are one person's."
            )
        for label, count in self.without_export.items():
            remarks.append(f"{label}: not written for {counted(count, 'visit')} without times.")
        if self.without_sound:
            remarks.append(
                f"There is no sound for {counted(self.without_sound, 'visit')}. It needs "
                "the unchanged recording, and words that are timed and shared."
            )
        if self.with_sound:
            remarks.append(VOICE_WARNING)
        return [*remarks, CHECK_ADVICE]

    def __str__(self) -> str:
        written = f"{counted(self.visits, 'visit')} written to {self.out}."
        return "\n".join([written, f"The key stays behind, in {self.key}.", *self.remarks()])
