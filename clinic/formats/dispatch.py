"""Choosing a reader by a file's ending, and turning whatever goes wrong into one clear line."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from clinic.core.errors import ClinicError, InputError
from clinic.core.transcript import Span
from clinic.formats.document import Draft
from clinic.formats.limits import MAX_MB, check_word_limit

# Each ending's module and function, imported on first use.
_READERS = {
    ".cha": ("chat.reader", "read"),
    ".textgrid": ("tiers.textgrid_reader", "read"),
    ".eaf": ("tiers.elan_reader", "read"),
    ".vtt": ("captions.reader", "read"),
    ".srt": ("captions.reader", "read"),
    ".json": ("asr_json.reader", "read"),
    ".txt": ("typed.reader", "read"),
    ".docx": ("typed.word_file", "read"),
    ".csv": ("tables.reader", "read"),
    ".tsv": ("tables.reader", "read"),
    ".xlsx": ("tables.reader", "read"),
}
TRANSCRIPT_ENDINGS = frozenset(_READERS)
TURN_ENDINGS = frozenset((".rttm", ".csv", ".tsv", ".xlsx"))
RECORDING_ENDINGS = frozenset(
    ".3gp .aac .aif .aiff .amr .au .avi .caf .ds2 .dss .dvf .flac .m4a .m4v .mkv .mov .mp3 .mp4 "
    ".mpeg .mpg .msv .mts .oga .ogg .opus .sph .wav .webm .wma .wmv".split()
)
ENDINGS = RECORDING_ENDINGS | TRANSCRIPT_ENDINGS | TURN_ENDINGS


def is_recording(path: Path) -> bool:
    """Anything that isn't a known kind of text is left to the audio decoder."""
    return path.suffix.lower() not in TRANSCRIPT_ENDINGS | TURN_ENDINGS


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file's name before the message of any of our errors."""
    try:
        yield
    except ClinicError as error:
        raise type(error)(f"{path}: {error}") from error.__cause__


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Around the reading of a user's text or table: the size limit, and errors that name it."""
    with naming(path):
        try:
            size = path.stat().st_size
            if not 0 < size <= MAX_MB * 1e6:
                raise InputError(
                    f"it is over the limit of {MAX_MB} MB" if size else "the file is empty"
                )
            yield
        except ClinicError:
            raise
        except OSError as error:
            raise InputError(error.strerror or "it can't be read") from error
        except Exception as error:
            # Each library fails in its own way, and its message may quote what a patient said.
            raise InputError(f"it is damaged, or not a {path.suffix} file") from error


def read_drafts(path: Path) -> dict[str, Draft]:
    """A transcript under the key "", or each of a table's several under its recording's name."""
    with reading(path):
        check_word_limit(path)
        module, function = _READERS[path.suffix.lower()]
        found: Draft | dict[str, Draft] = getattr(
            import_module(f"clinic.formats.{module}"), function
        )(path)
        return {"": found} if isinstance(found, Draft) else found


def read_turns(path: Path) -> list[Span]:
    from clinic.formats.tables import reader as word_table
    from clinic.formats.tables import rttm

    with reading(path):
        turns = (rttm if path.suffix.lower() == ".rttm" else word_table).read_turns(path)
        if not turns:
            raise InputError("it holds no speaker turns")
        return sorted(turns, key=lambda turn: turn.start)
