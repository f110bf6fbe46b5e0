"""Choosing a reader by a file's ending, and turning whatever goes wrong into one clear line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from clinic.core.errors import ClinicError, InputError
from clinic.core.transcript import Span
from clinic.formats.document import Draft
from clinic.formats.limits import MAX_MB
from clinic.formats.text import read_text

TRANSCRIPT_ENDINGS = frozenset(
    ".cha .csv .docx .eaf .json .srt .textgrid .tsv .txt .vtt .xlsx".split()
)
TURN_ENDINGS = frozenset((".rttm", ".csv", ".tsv", ".xlsx"))
RECORDING_ENDINGS = frozenset(
    ".3gp .3gpp .aac .aif .aiff .amr .au .avi .caf .ds2 .dss .dvf .flac .m4a .m4v .mka .mkv .mov "
    ".mp3 .mp4 .mpeg .mpg .msv .mts .oga .ogg .opus .qta .sph .wav .webm .wma .wmv".split()
)
ENDINGS = RECORDING_ENDINGS | TRANSCRIPT_ENDINGS | TURN_ENDINGS


def is_recording(path: Path) -> bool:
    """Tell whether a file is taken for a recording.

    Anything that isn't a known kind of text is left to the audio decoder.
    """
    return path.suffix.lower() not in TRANSCRIPT_ENDINGS | TURN_ENDINGS


@contextmanager
def naming(path: object) -> Iterator[None]:
    """Put the name of a file, or of several, before the message of any of our errors."""
    try:
        yield
    except ClinicError as error:
        raise type(error)(f"{path}: {error.problem}", error.remedy) from error.__cause__


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Check a file's size, and turn any failure to read it into an error that names it."""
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
    """Read a transcript under the key "", or a table's several under their recordings' names."""
    with reading(path):
        found = _choose_reader(path.suffix.lower())(path)
    return {"": found} if isinstance(found, Draft) else found


def read_monologue(path: Path) -> Draft | None:
    """Read a text file without labels as one person's speech. Return None for any other file."""
    from clinic.formats.typed.reader import parse_monologue
    from clinic.formats.unread import has_paperwork_name

    if path.suffix.lower() != ".txt" or has_paperwork_name(path):
        return None
    with reading(path):
        return parse_monologue(read_text(path))


def _choose_reader(ending: str) -> Callable[[Path], Draft | dict[str, Draft]]:
    """Import only the reader that is needed, since some load large libraries."""
    match ending:
        case ".cha":
            from clinic.formats.chat.reader import read_chat

            return read_chat
        case ".textgrid":
            from clinic.formats.tiers.textgrid import read_textgrid

            return read_textgrid
        case ".eaf":
            from clinic.formats.tiers.elan import read_elan

            return read_elan
        case ".vtt" | ".srt":
            from clinic.formats.captions.reader import read_captions

            return read_captions
        case ".json":
            from clinic.formats.asr_json.reader import read_json

            return read_json
        case ".txt":
            from clinic.formats.typed.reader import read_typed

            return read_typed
        case ".docx":
            from clinic.formats.typed.word_file import read_word_file

            return read_word_file
        case ".csv" | ".tsv" | ".xlsx":
            from clinic.formats.tables.reader import read_speech_table

            return read_speech_table
    raise InputError(f"{ending} is no kind of transcript")


def read_turns(path: Path) -> list[Span]:
    """Read who speaks when, from RTTM or from a table, in time order."""
    from clinic.formats.tables.speaker_turns import read_rttm, read_turn_table

    with reading(path):
        turns = read_rttm(path) if path.suffix.lower() == ".rttm" else read_turn_table(path)
        if not turns:
            raise InputError("it holds no speaker turns")
        return sorted(turns, key=lambda turn: turn.start)
