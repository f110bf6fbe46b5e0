"""Each tagger's time per word on one core, on the sample's words said once."""

from clinic import Tagger
from clinic.tagging.decodings import DECODINGS
from clinic.tagging.features import Token
from tests.benchmarks.timing import timed
from tests.builders import CONSULTATION_SCRIPT

WORDS = CONSULTATION_SCRIPT.read_text().split()
TOKENS = [Token(word, n * 0.3, n * 0.3 + 0.25) for n, word in enumerate(WORDS)]


def milliseconds(tagger: Tagger) -> tuple[float, float]:
    """Return the milliseconds per word when streaming, and in batch."""
    stream = tagger.stream()
    streaming, _ = timed(lambda: [stream.add(*token) for token in TOKENS])
    batch, _ = timed(lambda: tagger.tag(TOKENS))
    return 1000 * streaming / len(TOKENS), 1000 * batch / len(TOKENS)


if __name__ == "__main__":
    results = {"multitask": milliseconds(Tagger.load())}
    results |= {name: milliseconds(Tagger.load("transformer", name)) for name in DECODINGS}
    for name, (streaming, batch) in results.items():
        ratio = streaming / results["multitask"][0]
        print(f"{name}: {streaming:.1f} ms streaming ({ratio:.0f} times), {batch:.2f} ms in batch")
