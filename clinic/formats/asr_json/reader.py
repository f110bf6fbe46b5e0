"""A recogniser's JSON, whose shape shows which recogniser wrote it."""

import json
from dataclasses import replace
from pathlib import Path

from clinic.core.errors import InputError
from clinic.formats.asr_json.cloud import read_cloud
from clinic.formats.asr_json.values import stated_language
from clinic.formats.asr_json.whisper import read_segments
from clinic.formats.document import Draft
from clinic.formats.text import read_text


def read_json(path: Path) -> Draft:
    """Read the JSON of any known recogniser."""
    try:
        content = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON, at line {error.lineno}") from error
    whole = content if isinstance(content, dict) else {"segments": content}
    language = stated_language(whole)
    return replace(read_cloud(whole) or read_segments(whole), language=language)
