"""DUEL's TextGrids: pairs of friends who talk in German, French or Mandarin.

The corpus states no licence, so no shipped model is trained on it. Its owners can train on it.
"""

import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from clinic.core.errors import InputError
from clinic.core.marks import Marked, MarkedSide, in_time_order, tags_of
from clinic.core.transcript import Span, TaggedTranscript, Tags, Transcript
from clinic.formats.dispatch import naming
from clinic.formats.duel import UTTERANCE_TIER, duel_words
from clinic.formats.text import decode_text
from clinic.formats.tiers.textgrid import parse_tiers
from clinic.languages import Language
from clinic.tagging.features import token_streams
from clinic.training.corpora.labels import LabelledSide

_FOLDERS = {"de": ("de",), "fr": ("fr",), "zh": ("cn", "zh")}
LANGUAGES = tuple(_FOLDERS)
_FILE = re.compile(r"r(?P<pair>\d+)(?:_\w+)?\.TextGrid")
# The even-numbered pairs are for training. These odd ones are for tuning, and the rest for tests.
_TUNING_PAIRS = {"de": (1, 5, 9, 13, 17), "fr": (1, 5), "zh": (1, 5)}


@dataclass(frozen=True)
class Session:
    """One TextGrid. A pair of French or Mandarin speakers has one for each of three tasks."""

    name: str
    pair: int
    language: Language
    sides: dict[str, MarkedSide]
    """Each speaker's `DuelWord`s and brackets. Only the utterances have times."""

    @property
    def split(self) -> str:
        """Whether the pair is for "train", "heldout" or "test"."""
        return _split_of(self.pair, self.language)

    @property
    def words(self) -> list[Marked]:
        """Both speakers' words in the order of their utterances, as `transcript` has them."""
        return in_time_order([word for side in self.sides.values() for word in side.words])

    def transcript(self) -> TaggedTranscript:
        """Build the conversation with its true tags.

        As in Switchboard, words that are abandoned at an utterance's end are in no repair.
        """
        tags: dict[Marked, Tags] = {}
        for side in self.sides.values():
            tags |= zip(side.words, tags_of(side.words, side.brackets, self.language), strict=True)
        words = self.words
        plain = Transcript(tuple(word.word() for word in words), language=self.language)
        return TaggedTranscript.of(plain, [tags[word] for word in words])


def check_language(language: Language) -> None:
    if language.code not in LANGUAGES:
        raise InputError(f"DUEL has German, French and Mandarin, and no {language.name}")


def read_sessions(source: Path, language: Language, split: str | None = None) -> list[Session]:
    """Read one language's sessions from a folder or an archive: all, or those of one split."""
    check_language(language)
    sessions = []
    for name, content in sorted(_read_files(source, _FOLDERS[language.code])):
        pair = int(re.findall(r"\d+", name)[0])
        if split in (None, _split_of(pair, language)):
            with naming(name):
                sides = parse_sides(decode_text(content))
            sessions.append(Session(name.removesuffix(".TextGrid"), pair, language, sides))
    if not sessions:
        wanted = f"for {split}" if split else "in files such as r2.TextGrid"
        raise InputError(f"{source}: holds none of DUEL's {language.name} pairs {wanted}")
    return sessions


def read_sides(source: Path, language: Language, split: str) -> list[LabelledSide]:
    """Read each speaker of a split's sessions. A side is named as in "r7_2 A"."""
    return [side for each in read_sessions(source, language, split) for side in sides_of(each)]


def sides_of(session: Session) -> list[LabelledSide]:
    transcript, sides = session.transcript(), []
    for speaker, tokens in token_streams(transcript).items():
        tags = [transcript.tags[position] for position in transcript.streams[speaker]]
        sides.append(LabelledSide.of(f"{session.name} {speaker}", tokens, tags, session.language))
    return sides


def parse_sides(text: str) -> dict[str, MarkedSide]:
    """Parse a TextGrid's utterance tiers into each speaker's words and repairs."""
    sides = {}
    for tier in parse_tiers(text)[0]:
        if named := UTTERANCE_TIER.fullmatch(tier.name):
            side = sides[named["speaker"]] = MarkedSide()
            for start, end, utterance in tier.intervals:
                for word in duel_words(utterance, side):
                    word.speaker = named["speaker"]
                    word.passage = Span(start, end, word.speaker)
    return {speaker: side for speaker, side in sides.items() if side.words}


def _split_of(pair: int, language: Language) -> str:
    if pair % 2 == 0:
        return "train"
    return "heldout" if pair in _TUNING_PAIRS[language.code] else "test"


def _read_files(source: Path, folders: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """Yield the TextGrids that are in no other language's folder. Their names are the same."""
    others = {name for names in _FOLDERS.values() for name in names}.difference(folders)

    def is_wanted(path: PurePosixPath | Path) -> bool:
        return bool(_FILE.fullmatch(path.name)) and others.isdisjoint(path.parts)

    try:
        if source.is_dir():
            paths = source.rglob("*.TextGrid")
            wanted = (path for path in paths if is_wanted(path.relative_to(source.parent)))
            yield from ((path.name, path.read_bytes()) for path in wanted)
            return
        with tarfile.open(source) as archive:
            for member in archive:
                path = PurePosixPath(member.name)
                if is_wanted(path) and (file := archive.extractfile(member)):
                    yield path.name, file.read()
    except (OSError, EOFError, tarfile.TarError) as error:
        raise InputError(f"{source}: can't read the corpus: {error}") from error
