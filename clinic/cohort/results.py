"""The format of validation.json, which holds all the figures of a model's validation."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import msgspec

from clinic.cohort.plan import FUSION, STACKED, SVM
from clinic.core.errors import ModelError
from clinic.core.explanations import Explanation
from clinic.core.method import RELEASED_LANGUAGE, Method
from clinic.core.stored import StoredFormat


class Folds(StrEnum):
    """How the people were split for cross-validation."""

    LEAVE_ONE_OUT = "leave_one_person_out"
    TEN = "ten_by_person"
    LEAVE_SITE_OUT = "leave_one_site_out"


def sentences(stored: Iterable[Any]) -> list[str]:
    """Put the `notes` or `left_out` of a validation into words. Versions 1 and 2 stored words."""
    return [str(each) for each in msgspec.convert(stored, list[Explanation | str])]


def _from_earlier_version(data: bytes) -> dict[str, Any]:
    """Turn the phrases of versions 1 and 2 into codes. What they called fusion was stacked."""
    results = msgspec.json.decode(data, type=dict[str, Any])
    methods = [Method.from_stored_phrase(phrase) for phrase in results.pop("trained_on")]
    leaves_one_out = results["folds"] == "leave one person out"
    gate_usage = results.pop("trust", {})
    del results["format_version"]
    return results | {
        "language": RELEASED_LANGUAGE,
        "methods": msgspec.to_builtins(methods),
        "folds": Folds.LEAVE_ONE_OUT if leaves_one_out else Folds.TEN,
        "gate_usage": gate_usage,
        "model": STACKED if results.get("model") == FUSION else SVM,
        "permuted_untuned": True,
    }


VALIDATION = StoredFormat(
    "validation",
    dict[str, Any],
    version=3,
    migrations={1: _from_earlier_version, 2: _from_earlier_version},
    error=ModelError,
)
