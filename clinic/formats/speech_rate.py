"""Checking that a file's times give a rate of speech that a person can have."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from clinic.core.errors import InputError
from clinic.formats.document import Passage

# Words a minute in the median passage. Conversation has about 200. The first range allows for
# severe aphasia and for clipped word times. The second is for units that the file doesn't state.
_POSSIBLE_RATES = (6, 1500)
_USUAL_RATES = (30, 600)
_FEWEST_TO_BE_SLOW = 3  # Passages. One or two long ones may be a fluency task.
# A median below the possible rates is still a person's, and no wrong unit's, in two cases.
_USUAL_SHARE = 0.2  # Of the passages have a usual rate, as the examiner's do.
_SLOWEST_TASK_RATE, _LONGEST_TASK_S = 0.5, 900  # Or all of it is as short as a few timed tasks.
_WORDS_A_TURN = 12  # Assumed where a table says who speaks when, but not what.


def _rates(passages: Iterable[Passage]) -> list[float]:
    spoken = [passage for passage in passages if passage.start is not None]
    lengths = [(p.text, p.span.duration) for p in spoken if p.span and p.span.duration > 0]
    if not lengths:
        lengths = [(a.text, (b.start or 0) - (a.start or 0)) for a, b in pairwise(spoken)]
    return [60 * (len(text.split()) or _WORDS_A_TURN) / time for text, time in lengths if time > 0]


def has_human_rate(passages: Iterable[Passage], *, is_unit_guessed: bool) -> bool:
    """Tell whether a person could speak at these times. A guessed unit must give a usual rate."""
    rates = _rates(passages)
    if not rates:
        return not is_unit_guessed
    slowest, fastest = _USUAL_RATES if is_unit_guessed else _POSSIBLE_RATES
    if median(rates) < slowest:
        return not is_unit_guessed and _has_usual_rates(rates)
    return median(rates) <= fastest


def _has_usual_rates(rates: Sequence[float]) -> bool:
    slowest, fastest = _USUAL_RATES
    return sum(slowest <= rate <= fastest for rate in rates) >= _USUAL_SHARE * len(rates)


def check_rate(passages: Sequence[Passage]) -> None:
    """Refuse times by which nobody could have spoken."""
    rates = _rates(passages)
    if not rates:
        return
    rate, (slowest, fastest) = median(rates), _POSSIBLE_RATES
    first = next(passage for passage in passages if passage.start is not None)
    length = max(passage.end or passage.start or 0 for passage in passages) - (first.start or 0)
    is_task = rate >= _SLOWEST_TASK_RATE and length <= _LONGEST_TASK_S
    may_be_slow = len(rates) < _FEWEST_TO_BE_SLOW or is_task or _has_usual_rates(rates)
    if rate > fastest or (rate < slowest and not may_be_slow):
        raise InputError(
            f"from {first.place} on, its times give {rate:,.{1 if rate < slowest else 0}f} words a "
            "minute, which nobody speaks; write them in seconds"
        )
