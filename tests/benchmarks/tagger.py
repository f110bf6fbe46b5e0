"""The tagger's speed on one core, on the sample's words said over and over."""

from functools import partial

from clinic import Tagger
from clinic.tagging.features import Token
from tests.benchmarks.timing import timed
from tests.builders import CONSULTATION_SCRIPT

if __name__ == "__main__":
    words = CONSULTATION_SCRIPT.read_text().split() * 250
    tokens = [Token(word, n * 0.3, n * 0.3 + 0.25) for n, word in enumerate(words)]
    tagger = Tagger.load()
    stream = tagger.stream()

    def add_thousand(first: int) -> None:
        for token in tokens[first : first + 1000]:
            stream.add(*token)

    blocks = [timed(partial(add_thousand, first))[0] for first in range(0, 10_000, 1000)]
    print(f"streaming: {sum(blocks) / 10:.2f} ms a word")
    print(f"tenth thousand words over the first: {blocks[-1] / blocks[0]:.2f}")
    rate = len(tokens) / timed(lambda: tagger.tag(tokens))[0]
    print(f"batch: {rate:,.0f} words a second, {rate * sum(blocks) / 10_000:.0f} times streaming")
