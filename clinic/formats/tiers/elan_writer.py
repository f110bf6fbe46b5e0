"""ELAN annotation files."""

import re
from datetime import UTC, datetime
from urllib.parse import quote

from pympi import Eaf
from pympi.Elan import to_string

from clinic.core.analysis import Analysis
from clinic.formats.export_notes import is_video, media_name, note
from clinic.formats.tiers.writer import tiers_of

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def write(analysis: Analysis) -> bytes:
    eaf = Eaf(author="clinic")
    # pympi's own date is invalid where the time zone isn't a whole number of hours from UTC.
    eaf.adocument["DATE"] = datetime.now(UTC).isoformat(timespec="seconds")
    eaf.header["TIME_UNITS"] = "milliseconds"
    eaf.remove_tier("default")
    eaf.add_property("made by", note(analysis))
    if media := media_name(analysis):
        # An analysis keeps no folders, so ELAN looks beside the file. It takes spaces as they are.
        url = re.sub(r"[][%#?]", lambda found: quote(found[0]), media)
        eaf.add_linked_file(f"file:///{url}", f"./{url}", _mime_type(media))
    for tier in tiers_of(analysis):
        eaf.add_tier(tier.name, part=tier.owner)
        for start, end, text in tier.intervals:
            eaf.add_annotation(tier.name, round(start * 1000), round(end * 1000), text)
    return f"{_DECLARATION}{to_string(eaf)}".encode()


def _mime_type(media: str) -> str:
    """ELAN draws a waveform for the first, and gives the others to its players."""
    if media.lower().endswith(".wav"):
        return "audio/x-wav"
    return "video/*" if is_video(media) else "audio/*"
