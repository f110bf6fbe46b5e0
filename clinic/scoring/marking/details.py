"""A fluency score's details: its clusters and switches, and its course over time."""

from collections.abc import Collection, Hashable, Sequence
from statistics import fmean, linear_regression

from clinic.core.administrations import Answer, Mark

QUARTERS = 4


def measure_clusters(groups: Sequence[Collection[Hashable]]) -> dict[str, float | None]:
    """Count clusters and switches as Troyer, Moscovitch and Winocur (1997) do.

    `groups` has the subcategories of each answer in turn, repeats and errors included.
    """
    if not any(groups):
        return dict.fromkeys(("clusters", "mean_cluster_size", "switches"))
    sizes: list[int] = []
    shared: set[Hashable] = set()
    for own in groups:
        shared = shared.intersection(own)
        if shared:
            sizes[-1] += 1
        else:
            sizes.append(0)
            shared = set(own)
    return {
        "clusters": sum(size > 0 for size in sizes),
        "mean_cluster_size": round(fmean(sizes), 3),
        "switches": len(sizes) - 1,
    }


def measure_timing(
    answers: Sequence[Answer], limit_s: float, *, has_word_times: bool
) -> dict[str, float | None]:
    """Measure when the correct answers came. Without a time for each, every value is None."""
    correct = [answer for answer in answers if answer.mark is Mark.CORRECT]
    times = [answer.seconds for answer in correct if answer.seconds is not None]
    quarters = [f"correct_quarter_{n}" for n in range(1, QUARTERS + 1)]
    if not has_word_times or len(times) < len(correct):
        return dict.fromkeys(("first_answer_s", *quarters, "decay"))
    counts = [0] * QUARTERS
    for seconds in times:
        # A person may have credited a late answer.
        counts[min(int(QUARTERS * seconds / limit_s), QUARTERS - 1)] += 1
    slope = linear_regression(range(QUARTERS), counts).slope
    return {
        "first_answer_s": min(times, default=None),
        **dict(zip(quarters, counts, strict=True)),
        "decay": round(0 - slope, 3) if times else None,
    }
