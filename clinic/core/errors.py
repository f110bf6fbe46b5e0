"""The one exception family. A message is a single line that a user can act on."""

from clinic.core.remedies import Remedy


class ClinicError(Exception):
    """Something that the user can put right. The message never quotes speech.

    `str` words its remedy, if it has one, for the command and the library.
    """

    def __init__(self, problem: object = "", remedy: Remedy | None = None) -> None:
        super().__init__(problem)
        self.remedy = remedy

    @property
    def problem(self) -> str:
        """The message without its remedy."""
        return str(self.args[0]) if self.remedy else str(self)

    @property
    def for_app(self) -> str:
        """The message for a clinician, which names no command or option."""
        return f"{self.problem}; {self.remedy.for_app}" if self.remedy else str(self)

    def __str__(self) -> str:
        return f"{self.problem}; {self.remedy.for_command}" if self.remedy else super().__str__()


class InputError(ClinicError):
    """A file or an argument can't be used."""


class ModelError(ClinicError):
    """A model can't be fetched or loaded."""


class NotATranscriptError(InputError):
    """A readable file that holds something else, such as a list of labels or a read-me."""
