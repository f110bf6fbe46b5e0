"""Cut a visit into the turns that the instruction model reads."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from clinic.core.lexicon import is_word
from clinic.core.transcript import Role, Transcript

LONG_SILENCE_S = 5.0
"""After a silence this long, what the examiner says is a new turn, although nobody else spoke."""


@dataclass
class RoleTurn:
    """A run of words from speakers of one role. It has no punctuation, and needs no times."""

    role: Role
    words: list[str] = field(default_factory=list)
    """Normalised."""
    positions: list[int] = field(default_factory=list)
    silence_before_s: float = 0.0
    """Zero where the visit has no times."""

    @property
    def is_examiners(self) -> bool:
        return self.role is Role.CLINICIAN


def split_turns(
    transcript: Transcript,
    roles: Mapping[str, Role],
    breaks: Collection[int] = (),
    window: range | None = None,
) -> list[RoleTurn]:
    """Return the visit's turns, or those in `window`. One also begins at each of `breaks`."""
    first, stop = (max(window.start, 0), window.stop) if window else (0, None)
    turns: list[RoleTurn] = []
    last_end, is_broken = None, False
    for position, word in enumerate(transcript.words[first:stop], first):
        is_broken = is_broken or position in breaks
        span = word.around
        silence = max(span.start - last_end, 0.0) if span and last_end is not None else 0.0
        last_end = span.end if span else None
        if not is_word(word.text):
            continue
        role = roles.get(word.speaker, Role.OTHER)
        waited = role is Role.CLINICIAN and silence >= LONG_SILENCE_S
        if not turns or turns[-1].role is not role or waited or is_broken:
            turns.append(RoleTurn(role, silence_before_s=silence))
            is_broken = False
        turns[-1].words.append(transcript.language.normalise(word.text))
        turns[-1].positions.append(position)
    return turns
