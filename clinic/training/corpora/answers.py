"""Synthetic answers in a clinic's style, which a language model wrote and labelled.

Each line of the files is one turn: `[reparandum + {edit terms} repair]`. The files are in the
source repository, beside the tagger that they train, and not in the wheel.
"""

import re
from pathlib import Path

from clinic.core.errors import InputError
from clinic.core.lexicon import is_word
from clinic.core.marks import MarkedSide
from clinic.core.options import DEFAULT_TAGGER
from clinic.languages import ENGLISH, Language
from clinic.system.files import MODELS
from clinic.training.corpora.labels import LabelledSide, end_utterances_at_sentences, labelled_sides

IN_CHECKOUT = MODELS / DEFAULT_TAGGER / "data"
HOW_TO_GIVE = "give --synthetic the folder models/multitask/data of clinic's source"
_FILES = {"train": "train_*.txt", "heldout": "development.txt", "test": "test.txt"}
_NUMBER_FILES = {
    "train": "train_numbers.txt",
    "heldout": "numbers_development.txt",
    "test": "numbers_test.txt",
}
_TOKEN = re.compile(r"[\[\]{}+]|[^\s\[\]{}+]+")


def find_answers(given: Path | None) -> Path | None:
    """Return the given folder, or else a checkout's own. An installed wheel has none."""
    if given:
        return given
    return IN_CHECKOUT if IN_CHECKOUT.is_dir() else None


def read_answers(split: str, folder: Path = IN_CHECKOUT) -> list[LabelledSide]:
    """Read the turns of "train", "heldout" or "test"."""
    paths = sorted(folder.glob(_FILES[split]))
    answers = [answer for path in paths for answer in _read_file(path)]
    if not answers:
        raise InputError(f"{folder}: holds no synthetic answers in {_FILES[split]}; {HOW_TO_GIVE}")
    return answers


def read_numbers(split: str, folder: Path = IN_CHECKOUT) -> list[LabelledSide]:
    """Read a split's turns about numbers, if the folder has any.

    Those of "train" are among the turns that `read_answers` gives too.
    """
    path = folder / _NUMBER_FILES[split]
    return _read_file(path) if path.exists() else []


def _read_file(path: Path) -> list[LabelledSide]:
    """Read one file's turns. Blank lines and comments are skipped."""
    lines = path.read_text("utf-8").splitlines()
    return [parse_answer(line) for line in lines if line.strip() and not line.startswith("#")]


def parse_answer(line: str, language: Language = ENGLISH) -> LabelledSide:
    """Parse one line of bracket markup into words and their true tags."""
    side = MarkedSide()
    # A dash between two words is punctuation of the first.
    for token in _TOKEN.findall(re.sub(r"(--|[–—]|\.\.\.)(?=\w)", r"\1 ", line)):
        if token == "{":
            side.read("{E")
        elif token in "[]}+" or is_word(token):
            side.read(token)
        elif side.words:
            side.words[-1].text += "—" if token == "-" else token
    return end_utterances_at_sentences(labelled_sides("answer", {"": side}, language=language)[0])
