"""What an export says besides the speech: whose visit it is, its media, and how it was made."""

import mimetypes
from pathlib import PurePath

from clinic.core.analysis import Analysis
from clinic.core.transcript import Role


def one_line(text: str) -> str:
    """Remove line breaks and control characters, which would end a comment or spoil XML."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def printable(word: str) -> str:
    """Remove control characters from a word, without dividing it at them."""
    return " ".join("".join(c for c in word if c.isprintable() or c.isspace()).split())


def stated_roles(analysis: Analysis) -> dict[str, Role]:
    """Return the roles to export: none while in doubt, since a reader would believe them."""
    return {} if analysis.in_doubt else analysis.roles


def media_name(analysis: Analysis) -> str:
    """Return the file name of the recording that was analysed, or "" if there was none.

    No single file fits the times of a visit that was joined from several, so it has none either.
    """
    provenance = analysis.provenance
    names = [file.name for file in provenance.inputs if file.is_recording]
    if not provenance.inputs and provenance.source != "transcript":
        names.append(str(provenance.settings.get("path", "")))
    return one_line(PurePath(names[0]).name) if len(names) == 1 else ""


def is_video(file_name: str) -> bool:
    return (mimetypes.guess_type(file_name)[0] or "").startswith("video/")


def note(analysis: Analysis) -> str:
    """Say in one line how an analysis was made and corrected, and whose visit it is."""
    sentences = [f"Made by {analysis.provenance}"]
    if analysis.corrections:
        sentences.append(f"Corrected by hand: {analysis.corrected}")
    sentences += [sentence.rstrip(".") for sentence in analysis.replaced]
    if visit := str(analysis.visit):
        sentences.append(f"Visit: {visit}")
    return one_line(". ".join(sentences))
