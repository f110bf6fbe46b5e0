"""Match a visit's administrations to a battery's tests, which may be skipped, repeated or moved."""

from collections.abc import Mapping

import numpy as np

from clinic.core.administrations import Test, TestKind
from clinic.scoring.finding.chain import Floats, state_probabilities
from clinic.scoring.finding.cues import DELAYED, CueReader
from clinic.scoring.finding.stretches import TestStretch

# The weights of moves from one place in the battery to another.
_NEXT, _SKIP, _EACH_FURTHER_SKIP, _BACK, _EXTRA = 0.7, 0.1, 0.7, 0.02, 0.05
_GOOD_FIT = 0.5  # An administration that fits one of the battery's tests this well is no extra.
_NO_FIT = 1e-6
_OTHER_TRIAL = 0.1  # The fit of a list's trial whose number isn't the one that we counted.
_OWN_WORDS = 0.5  # The least fit of a list or story that was read out.
_MIN_ITEMS_READ = 0.5  # Of a list's or story's words, the share that shows it was this one.


def measure_fit(
    test: Test, stretch: TestStretch, cues: Mapping[str, float], reader: CueReader
) -> float:
    """Return from 0 to 1 how well a stretch fits a test, supposing that it is of that kind."""
    if test.kind is TestKind.LETTER:
        return cues.get(test.cue.upper(), 0)
    if test.kind is TestKind.CATEGORY:
        return cues.get(reader.name_category(test.cue) or test.cue.casefold(), 0)
    if test.kind is TestKind.PICTURE:
        return 1.0
    if test.kind is TestKind.OTHER:
        encode = reader.model.vectors.encode
        name = map(reader.language.normalise, f"{test.name} {test.cue}".split())
        return float(np.clip(2 * encode(name) @ encode(stretch.instructed_words), 0.1, 1))

    is_delayed = cues.get(DELAYED, 0)
    items = {reader.language.normalise(word) for item in test.items for word in item.split()}
    items -= reader.language.conversational
    if test.cue == DELAYED:
        recalls_any = not items.isdisjoint(stretch.answered_words)
        return is_delayed * (1 if recalls_any else 0.6)
    fit = cues.get(test.cue, _OTHER_TRIAL * (1 - is_delayed)) if test.cue else 1 - is_delayed
    if not items:
        return fit
    share_read = len(items.intersection(stretch.instructed_words)) / len(items)
    if share_read >= _MIN_ITEMS_READ:
        # Its own words outweigh our count of the trials.
        return max(fit, _OWN_WORDS)
    return fit * share_read


def align(fits: Floats) -> Floats:
    """Return the probability that each administration is each of the battery's tests.

    `fits` and the result are (administration, test). What a row of the result leaves of 1 is the
    probability that the administration is an extra one, which the battery lacks.
    """
    count = fits.shape[1]
    # A state is a test, or an extra with the number of the battery's tests that came before it.
    passed = np.array([*range(1, count + 1), *range(count + 1)])
    skipped = np.arange(count) - passed[:, None]
    to_tests = np.select(
        [skipped == 0, skipped > 0], [_NEXT, _BACK + _SKIP * _EACH_FURTHER_SKIP**skipped], _BACK
    )
    moves = np.hstack([to_tests, _EXTRA * (passed[:, None] == np.arange(count + 1))])
    as_extra = np.where(fits.max(axis=1, keepdims=True) >= _GOOD_FIT, 0, 1.0)
    scores = np.log(np.hstack([fits, np.repeat(as_extra, count + 1, axis=1)]) + _NO_FIT)
    return state_probabilities(scores, moves, first=moves[count])[:, :count]
