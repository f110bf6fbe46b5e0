"""Names that are moving to `clinic.core.reference` and `clinic.screening.counts`."""

# TRANSITIONAL
from clinic.core.reference import COUNTS
from clinic.screening.counts import REVISED, REVISED_PARTS, SIGNS

__all__ = ["COUNTS", "REVISED", "REVISED_PARTS", "SIGNS"]
