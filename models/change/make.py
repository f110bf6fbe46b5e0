"""Fit change.json, and count the test's false alarms on parts of one conversation.

python -m models.change.make DATA
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from clinic.core.options import DEFAULT_TAGGER
from clinic.core.transcript import TaggedTranscript, Word
from clinic.measures.conversation import Conversation
from clinic.measures.row import FeatureRow
from clinic.measures.sample import Sample
from clinic.screening.change import FORMAT, JUDGED, MIN_WORDS, SHIPPED, WithinPersonVariation
from clinic.system.files import write_files
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.labels import labelled_sides
from clinic.training.corpora.swda import read_conversations
from models.reference.corpora import Counts, counted, patients_part, primock

Pair = tuple[Counts, Counts]
SHARES = {"halves": 0.5, "first tenth": 0.1, "last tenth": 0.9}
"""Where a speaker's words are cut in two."""
IN_CALLS = ("edit_terms", "repairs")  # The others need both sides of a conversation.
CALLS = "4???"  # The Switchboard calls that the tagger was not trained on.


def cut_at(words: int, share: float) -> int:
    """Place a cut so that both parts are long enough to be compared."""
    return min(max(int(share * words), MIN_WORDS), words - MIN_WORDS)


def consultation_parts(data: Path) -> Iterator[dict[str, Pair]]:
    for analysis in primock(data / "primock57.tar.xz", DEFAULT_TAGGER):
        assert analysis.patient
        words = len(analysis.transcript.streams[analysis.patient.name])
        cuts = {name: cut_at(words, share) for name, share in SHARES.items()}
        yield {
            name: (
                counted(patients_part(analysis, 0, cut), JUDGED),
                counted(patients_part(analysis, cut, None), JUDGED),
            )
            for name, cut in cuts.items()
        }


def call_parts(data: Path) -> Iterator[dict[str, Pair]]:
    tagger = Tagger.load()
    for number, sides in read_conversations(data / "switchboard", CALLS):
        for side in labelled_sides(number, sides):
            if len(side.tokens) < 2 * MIN_WORDS:
                continue
            texts, tags = [token.text for token in side.tokens], tagger.tag(side.tokens)
            cuts = {name: cut_at(len(texts), share) for name, share in SHARES.items()}
            whole = Conversation.of(TaggedTranscript(tuple(map(Word, texts)), tags=tuple(tags)), {})
            positions = range(len(texts))
            yield {
                name: (
                    counted(Sample(whole.part(positions[:cut]), ""), IN_CALLS),
                    counted(Sample(whole.part(positions[cut:]), ""), IN_CALLS),
                )
                for name, cut in cuts.items()
            }


def excess_spread(name: str, halves: Sequence[Pair]) -> float:
    """Estimate by the method of moments what halves differ by beyond the error of counting."""
    words = np.array([[row["words"] for row in pair] for pair in halves])
    counts = np.array([[row[name] for row in pair] for pair in halves])
    rate = counts.sum(axis=1) / words.sum(axis=1)
    excess = np.square(np.diff(counts / words)[:, 0]) - rate * (1 / words).sum(axis=1)
    return round(float(np.sqrt(max(excess.sum(), 0) / (2 * rate**2).sum())), 3)


def fit_variation(halves: Sequence[Pair]) -> WithinPersonVariation:
    """Estimate each count's spread from all the halves that have that count."""
    spread = {
        name: excess_spread(name, [pair for pair in halves if name in pair[0]]) for name in JUDGED
    }
    # A rare count is too rare to show its spread, and is no steadier than repairs are.
    return WithinPersonVariation({n: max(own, spread["repairs"]) for n, own in spread.items()})


def print_false_alarms(
    corpus: str, speakers: Sequence[dict[str, Pair]], variations: Sequence[WithinPersonVariation]
) -> None:
    names = [name for name in JUDGED if name in speakers[0]["halves"][0]]
    for cut in SHARES:
        called = np.array(
            [
                [variation.is_reliable(name, *map(FeatureRow.parse, parts[cut])) for name in names]
                for parts, variation in zip(speakers, variations, strict=True)
            ]
        )
        each = dict(zip(names, called.sum(axis=0).tolist(), strict=True))
        print(f"{corpus}, {cut}: {called.any(axis=1).sum()} of {len(called)} in any count; {each}")


def main(data: Path) -> None:
    # The patients alone are too few: their estimate swings by a third from one tagger to the next.
    patients, callers = list(consultation_parts(data)), list(call_parts(data))
    halves = [parts["halves"] for parts in patients + callers]
    fitted = fit_variation(halves)
    write_files(SHIPPED.parent, {SHIPPED.name: FORMAT.encode(fitted)})
    print(fitted)
    without_each = [fit_variation(halves[:n] + halves[n + 1 :]) for n in range(len(halves))]
    print_false_alarms("PriMock57, each left out in turn", patients, without_each[: len(patients)])
    print_false_alarms("Switchboard, likewise", callers, without_each[len(patients) :])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
