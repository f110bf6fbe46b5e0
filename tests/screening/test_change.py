"""The exact test of change between two visits."""

import numpy as np
import pytest
from scipy.stats import binomtest

from clinic.screening.change import WithinPersonVariation, changes
from tests.screening.cells import parsed


def visit(date, events, words, **more):
    row = {"patient": "p", "visit": date, "task": "conversation", "task_kind": "conversation"}
    counts = {"dont_knows": events, "dont_knows_per_100_words": round(100 * events / words, 4)}
    return row | {"words": words} | counts | more


def change(before, after, earlier=None, later=None):
    rows = visit("2025-01-01", *before, **earlier or {}), visit("2026-01-01", *after, **later or {})
    (found,) = changes(parsed(rows))
    return found


@pytest.mark.parametrize(
    ("events", "is_reliable"), [(0, False), (1, False), (2, False), (3, True), (9, True)]
)
def test_a_rare_event_in_a_short_visit_is_no_reliable_change(events, is_reliable):
    assert change((0, 940), (events, 97)).is_reliable is is_reliable
    assert change((events, 97), (0, 940)).is_reliable is is_reliable


def random_samples(count):
    random = np.random.default_rng(0)
    for _ in range(count):
        words = random.integers(50, 3000, 2)
        events = random.poisson(words * random.choice([0.001, 0.02]) * random.gamma(2, size=2))
        yield [(int(each), int(length)) for each, length in zip(events, words, strict=True)]


def test_without_over_dispersion_it_is_the_exact_binomial_test():
    variation, verdicts = WithinPersonVariation({"dont_knows": 1e-3}), []
    for (first, first_words), (second, second_words) in random_samples(200):
        if first + second:
            test = first, first + second, first_words / (first_words + second_words)
            p = min(binomtest(*test, alternative=side).pvalue for side in ("less", "greater"))
            rows = visit("", first, first_words), visit("", second, second_words)
            verdicts.append(variation.is_reliable("dont_knows", *parsed(rows)))
            assert verdicts[-1] == (p < 0.005)
    assert 20 < sum(verdicts) < 180


def test_a_change_passes_its_threshold_just_when_the_test_finds_it():
    for before, after in random_samples(200):
        found = change(before, after)
        tested = WithinPersonVariation.shipped().is_reliable(
            "dont_knows", found.earlier, found.later
        )
        assert found.is_reliable == tested


@pytest.mark.parametrize("words", [(100, 100), (60, 3000), (3000, 3000)])
@pytest.mark.parametrize("rate", [0.002, 0.08])
def test_chance_alone_is_called_a_change_once_in_a_hundred_at_most(words, rate):
    random, variation = np.random.default_rng(1), WithinPersonVariation({"dont_knows": 0.25})
    events = random.poisson(rate * np.array(words) * random.gamma(16, 1 / 16, (2000, 2)))
    called = [
        variation.is_reliable(
            "dont_knows", *parsed([visit("", int(a), words[0]), visit("", int(b), words[1])])
        )
        for a, b in events
    ]
    assert np.mean(called) <= 0.015  # 1%, and two standard errors of this simulation.


HEARD = {"source": "recognised", "recogniser": "small.en 1111", "tagger": "multitask aaaa"}


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"recogniser": "turbo 2222"}, "different recognisers"),
        ({"tagger": "transformer bbbb"}, "same tagger"),
        ({"counted_from": "marks"}, "same tagger"),
        ({"source": "transcript"}, "typed"),
        ({"language": "fr"}, "different languages"),
    ],
)
def test_visits_that_were_measured_differently_get_a_reason_and_no_verdict(other, reason):
    assert change((2, 900), (40, 900), HEARD, HEARD).is_reliable
    found = change((2, 900), (40, 900), HEARD, HEARD | other)
    assert (found.is_reliable, found.threshold, reason in found.note) == (None, None, True)


def test_a_recogniser_that_only_timed_typed_words_makes_no_difference():
    aligned = HEARD | {"source": "aligned"}
    typed = HEARD | {"source": "transcript", "recogniser": ""}
    assert change((2, 900), (40, 900), aligned, typed).is_reliable
