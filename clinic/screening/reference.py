"""Names that are moving to `clinic.core.reference` and `clinic.screening.screen`."""

# TRANSITIONAL
from clinic.core.explanations import Explanation
from clinic.core.reference import FORMAT, Makeup, Reference, shipped_folder
from clinic.measures.row import Cells, FeatureRow
from clinic.screening.screen import MIN_WORDS

__all__ = ["FORMAT", "MIN_WORDS", "Reference", "mismatch", "shipped_folder"]


def mismatch(cells: Cells, makeup: Makeup) -> Explanation | None:
    return Reference(makeup=makeup).mismatch(FeatureRow.parse(cells).method, "en")
