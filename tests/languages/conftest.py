import pytest

from clinic.languages import get_language, language
from tests.builders import write

TOY_SETTINGS = """
name = "Toy"
iso_639_3 = "qaa"

[fillers]
"äh" = "ä+h+"
"ähm" = "ä+h*m+"
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A language that is one small data file. As in German, "er" and "um" are words in it."""
    write(tmp_path / "languages" / "xx" / "language.toml", TOY_SETTINGS)
    monkeypatch.setattr(language, "SEARCH_PATH", [*language.SEARCH_PATH, tmp_path / "languages"])
    return get_language("xx")
