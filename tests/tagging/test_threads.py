import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from clinic.tagging.features import Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.tagger import Tagger
from clinic.tagging.threads import single_threaded

TOKENS = [Token(word) for word in "I I went to the uh shop".split()]


def thread_limits():
    """Return the limits of torch, of the OpenMP and MKL inside it, and of NumPy's BLAS."""
    in_torch = re.findall(r"get_(?:num|max)_threads\(\) : (\d+)", torch.__config__.parallel_info())
    blas = [pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]]
    return {*map(int, in_torch), *blas}


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    with threadpool_limits(2):
        yield
    torch.set_num_threads(before)


@pytest.mark.parametrize("name", ["multitask", "transformer"])
def test_tagging_uses_one_thread_and_restores_the_callers_limits(two_threads, monkeypatch, name):
    seen, original = set(), TaggerModel.word_scores

    def spy(model, scores):
        seen.update(thread_limits())
        return original(model, scores)

    monkeypatch.setattr(TaggerModel, "word_scores", spy)
    tagger = Tagger.load(name)
    tagger.tag(TOKENS)
    tagger.tag_with_surprisal(TOKENS)
    stream = tagger.stream()
    for token in TOKENS:
        stream.add(*token)
    stream.finish()
    assert seen == {1}
    assert thread_limits() == {2}


def test_a_thread_that_starts_meanwhile_keeps_torchs_threads(two_threads):
    with single_threaded(), ThreadPoolExecutor(1) as other:
        assert other.submit(torch.get_num_threads).result() == 2


def test_limits_are_restored_after_an_error_and_after_tagging_side_by_side(two_threads):
    with pytest.raises(KeyError), single_threaded():
        raise KeyError
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Tagger.load().tag, [TOKENS] * 20))
    assert thread_limits() == {2}
