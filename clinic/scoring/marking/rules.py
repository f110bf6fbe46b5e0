"""The named rule sets that fluency tests are marked by. Each is a file in rule_sets/."""

import hashlib
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec

from clinic.core.administrations import Mark, Test, TestKind
from clinic.core.errors import InputError
from clinic.core.recipe import CHECKSUM_DIGITS

DEFAULT_RULES = {TestKind.CATEGORY: "cerad", TestKind.LETTER: "cowat"}


class RuleSet(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    checksum: str
    """Changes whenever a rule does, but not with the file's comments or layout."""
    label: str
    source: str
    kinds: tuple[TestKind, ...]
    """The kinds of test that it can mark."""
    seconds: float
    credits_supplied: bool = False
    """Whether a word counts after someone else has said it."""
    credits_kind_beside_member: bool = True
    credits_mythical: bool = False
    credits_numbers: bool = False
    credits_other_suffix: bool = True
    """Whether "lover" counts after "love"."""
    other_form: Mark = Mark.INTRUSION
    """The mark of "paid" after "pay". A plural after its singular is always a repeat."""


@cache
def rule_sets() -> Mapping[str, RuleSet]:
    """Return every rule set, by its name."""
    found = {}
    for path in sorted(Path(__file__).with_name("rule_sets").glob("*.toml")):
        fields = tomllib.loads(path.read_text("utf-8"))
        checksum = hashlib.sha256(msgspec.json.encode(fields, order="sorted")).hexdigest()
        fields |= {"name": path.stem, "checksum": checksum[:CHECKSUM_DIGITS]}
        found[path.stem] = msgspec.convert(fields, RuleSet)
    return found


def rules_for(test: Test) -> RuleSet:
    """Return the rule set that a fluency test names, or else the default for its kind."""
    fitting = {name: rules for name, rules in rule_sets().items() if test.kind in rules.kinds}
    name = test.rules or DEFAULT_RULES.get(test.kind, "")
    if name not in fitting:
        raise InputError(
            f"no rules named '{name}' mark a {test.kind} test; choose from {', '.join(fitting)}"
        )
    return fitting[name]
