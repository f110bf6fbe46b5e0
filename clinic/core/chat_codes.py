"""What a CHAT file says around a word that no measure uses, kept so that an export has it too."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ChatCodes:
    """The codes are as they were written in the file."""

    before: tuple[str, ...] = ()
    """Pauses, events and omitted words, such as "(.)", "&=laughs" and "0is"."""
    scoped: tuple[tuple[str, int], ...] = ()
    """Codes such as "[: fell]" or "[* m]", each with how many words it is about, up to this one."""
    after: tuple[str, ...] = ()
    """Like `before`, for those that follow a line's last word."""
    terminator: str = ""
    """A line's special ending, such as "+..."."""
    postcodes: tuple[str, ...] = ()
    """A line's own codes, such as "[+ gram]"."""

    @property
    def ends_line(self) -> bool:
        return bool(self.terminator or self.postcodes)
