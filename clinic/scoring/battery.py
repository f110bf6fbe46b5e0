"""Reading, checking and writing a battery: the TOML file of the tests that a clinic gives."""

import math
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, fields, replace
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import SUM_SIGN, Battery, Norms, NormsRow
from clinic.core.errors import InputError
from clinic.core.stored import NewerFormatError
from clinic.formats.text import read_text
from clinic.scoring.marking.rules import rule_sets
from clinic.scoring.norms import NO_NORMS, PERCENTILES, norms_offered, shipped_norms
from clinic.system.files import MODELS

VERSION = 1
MAX_BYTES = 500_000
MAX_TESTS = 100
MAX_ITEMS = 200
"""Words in a list, or units in a story or a picture."""
MAX_NORMS = 100
MAX_ROWS = 500
"""In one table of norms."""
MAX_CHARACTERS = 500
"""In any one text, such as a unit with all its wordings."""
MAX_SECONDS = 3600

_SHIPPED = MODELS / "batteries"
_PLURALS = {"test": "tests", "row": "rows"}  # `[[test]]` is as natural to type as `[[tests]]`.
KINDS_WITH_ITEMS = (TestKind.WORD_LIST, TestKind.STORY, TestKind.PICTURE)
_FIRST_CUES = {TestKind.WORD_LIST: "trial 1", TestKind.STORY: "immediate"}
_INTERFERENCE = "interference"
"""The cue of a second list that is given between the trials of the first and its recall."""


_Value = TypeVar("_Value", Battery, Test, Norms, NormsRow)


def shipped_batteries() -> list[str]:
    """List the names of the batteries that come with clinic."""
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def load_battery(name_or_path: str | Path) -> Battery:
    """Read a battery from a file, or else take the shipped one of that name."""
    path = Path(name_or_path)
    with _naming(str(name_or_path)):
        if not path.is_file():
            name = str(name_or_path).casefold()
            if name not in shipped_batteries():
                shipped = ", ".join(shipped_batteries())
                raise InputError(f"this is neither a file nor one of the batteries {shipped}")
            path = _SHIPPED / f"{name}.toml"
        try:
            _check_size(path.stat().st_size)
            return parse_battery(read_text(path), default_name=path.stem)
        except OSError as error:
            raise InputError(f"can't read this battery: {error.strerror}") from error


def parse_battery(text: str, *, default_name: str = "Battery") -> Battery:
    """Read a battery from the text of its file. Raises `InputError`, naming what is wrong."""
    _check_size(len(text))
    try:
        table = _with_plain_keys(tomllib.loads(text.removeprefix("\ufeff")))
    except (ValueError, RecursionError) as error:
        advice = 'put text in straight quotes, as in cue = "animals"'
        raise InputError(f"this is not valid TOML: {error}; {advice}") from error
    version = table.pop("version", VERSION)
    if not re.fullmatch(r"[1-9]\d{0,5}(\.0)?", str(version)):
        raise InputError(f"its version must be {VERSION}")
    if float(version) > VERSION:
        raise NewerFormatError("this battery needs a newer version of clinic")
    table.setdefault("name", default_name)
    table["tests"] = _read_each(table, "tests", "test", Test)
    table["norms"] = _read_each(table, "norms", "norms", Norms)
    return check_battery(_read_value(table, Battery))


def write_battery(battery: Battery) -> str:
    """Return the text of a battery's file. Raises `InputError` if it could not be read back."""
    import tomlkit

    text = tomlkit.dumps({"version": VERSION} | as_table(check_battery(battery)))
    _check_size(len(text.encode()))
    return text


def check_battery(battery: Battery) -> Battery:
    """Return a battery in its standard spelling, with each later trial given its list.

    Raises `InputError` for one that can't be used. A battery that is made in code should pass
    through here, as one from a file does.
    """
    if not 0 < len(battery.tests) <= MAX_TESTS:
        raise InputError(f"a battery needs 1 to {MAX_TESTS} tests, each under a line [[tests]]")
    if len(battery.norms) > MAX_NORMS:
        raise InputError(f"a battery can have at most {MAX_NORMS} tables of norms")
    own: list[Norms] = []
    for number, norms in enumerate(battery.norms, 1):
        with _naming(f"norms {number}"):
            own.append(_check_norms(norms))
    tests: list[Test] = []
    for number, test in enumerate(battery.tests, 1):
        with _naming(f"test {number}"):
            tests.append(inherit_items(check_test(test, own), tests))
    if not (name := _tidy(battery.name)):
        raise InputError("a battery needs a name")
    return Battery(name, tuple(tests), tuple(own))


@contextmanager
def _naming(place: str) -> Iterator[None]:
    """Begin any message with the place that it is about."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error.problem}", error.remedy) from error


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"a battery can be at most {MAX_BYTES // 1000} kB")


def _code(text: str) -> str:
    """Turn "Word list" or "word-list" into "word_list"."""
    return re.sub(r"[\s-]+", "_", text.strip().casefold())


def _tidy(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a text can have at most {MAX_CHARACTERS} characters")
    tidy = " ".join(text.split())
    if any(character < " " for character in tidy):
        raise InputError("a text has a control character in it")
    return tidy


def _with_plain_keys(table: dict[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        name = _PLURALS.get(_code(key), _code(key))
        if name in plain:
            # TOML keeps each spelling's entries apart, so their order would be lost.
            raise InputError(f"{name} is spelt in two ways; use one")
        plain[name] = value
    return plain


def _read_each(
    parent: dict[str, Any], key: str, label: str, schema: type[_Value]
) -> tuple[_Value, ...]:
    """Read the list of tables under a key. One table alone, as under `[test]`, will do."""
    tables = parent.get(key, [])
    values = []
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        with _naming(f"{label} {number}"):
            if not isinstance(table, dict):
                raise InputError(f"this must be a table, under a line [[{key}]]")
            table = _with_plain_keys(table)
            if "kind" in table:
                table["kind"] = _choose(str(table["kind"]), list(TestKind), "kind of test")
            if schema is Norms:
                table["rows"] = _read_each(table, "rows", "row", NormsRow)
                if isinstance(table.get("rules"), str):
                    table["rules"] = [table["rules"]]
            values.append(_read_value(table, schema))
    return tuple(values)


def _read_value(table: dict[str, Any], schema: type[_Value]) -> _Value:
    known = {field.name: field for field in fields(schema)}
    table = {_choose(key, list(known), "key"): value for key, value in table.items()}
    values = {}
    for key, field in known.items():
        if key in table:
            try:
                values[key] = msgspec.convert(table[key], field.type, strict=False)
            except msgspec.ValidationError as error:
                problem = str(error).replace("`", "").replace("array", "a list in [ ]").lower()
                raise InputError(f"its {key} can't be read: {problem}") from error
        elif field.default is MISSING:
            raise InputError(f"it has no {key}")
    return schema(**values)


def _choose(typed: str, choices: Sequence[str], what: str) -> str:
    """Return the choice that was typed, whatever its case, spaces and hyphens."""
    for choice in choices:
        if _code(choice).replace("_", "") == _code(typed).replace("_", ""):
            return choice
    offer = f"here you can use {', '.join(choices)}" if choices else "this kind of test has none"
    raise InputError(f'unknown {what} "{_tidy(typed[:40])}"; {offer}')


def _check_cue(kind: TestKind, typed: str) -> str:
    """Return a cue in its standard spelling: "F", "animals" or "trial 2"."""
    cue = _tidy(typed).lower() or _FIRST_CUES.get(kind, "")
    if kind is TestKind.LETTER:
        if not (cue.isalpha() and len(cue.upper()) == 1):
            raise InputError("its cue must be one letter; F, A and S are three tests")
        return cue.upper()
    if kind is TestKind.CATEGORY and not cue:
        raise InputError('it needs a cue, such as "animals"')
    if kind is TestKind.WORD_LIST and (trial := re.fullmatch(r"(?:trial ?)?(\d{1,2})", cue)):
        return f"trial {int(trial[1])}"
    if kind in _FIRST_CUES and cue == "delayed recall":
        return "delayed"
    return cue


def _check_seconds(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"its time limit must be over 0 and at most {MAX_SECONDS} seconds")


def _check_rules(typed: str, kind: TestKind) -> str:
    names = [name for name, rules in rule_sets().items() if kind in rules.kinds]
    return _choose(typed, names, "rule set")


def check_test(test: Test, own: Sequence[Norms] = ()) -> Test:
    """Return a test in its standard spelling. `own` are the clinic's norms, which it may name."""
    _check_seconds(test.seconds)
    if test.reliable_change is not None and not 0 < test.reliable_change < math.inf:
        raise InputError("its reliable change must be over 0")
    test = replace(
        test, cue=_check_cue(test.kind, test.cue), name=_tidy(test.name), items=_check_items(test)
    )
    if test.rules:
        test = replace(test, rules=_check_rules(test.rules, test.kind))
    if test.norms:
        offered = [*norms_offered(test, own), NO_NORMS]
        test = replace(test, norms=_choose(test.norms, offered, "norms"))
    return test


def _check_items(test: Test) -> tuple[str, ...]:
    if len(test.items) > MAX_ITEMS:
        raise InputError(f"it can have at most {MAX_ITEMS} items")
    items = tuple(filter(None, map(_tidy, test.items)))
    if items and test.kind not in KINDS_WITH_ITEMS:
        raise InputError("only a word list, a story or a picture has items")
    for item in items:
        if not any(map(str.isalnum, item)):
            raise InputError(f'the item "{item}" has no word in it')
        if test.kind is TestKind.WORD_LIST and "," in item:
            raise InputError(f'the item "{item}" has a comma; give each word its own quotes')
    for first, second in combinations(items, 2):
        if first.casefold() == second.casefold():
            raise InputError(f'the item "{second}" is there twice')
    return items


def inherit_items(test: Test, earlier: Sequence[Test]) -> Test:
    """Give a later trial or a delayed recall the list or story of the test that it follows."""
    if test.items or test.kind not in _FIRST_CUES:
        return test
    if test.cue in (_FIRST_CUES[test.kind], _INTERFERENCE):
        return test
    sources = [each for each in earlier if each.kind is test.kind and each.cue != _INTERFERENCE]
    sources = [each for each in sources if test.name and each.name == test.name] or sources
    if not sources:
        return test
    if not test.cue.startswith("trial") and len({frozenset(each.items) for each in sources}) > 1:
        raise InputError("it could recall several earlier tests; give it the name of one, or items")
    return replace(test, items=sources[-1].items)


def _check_norms(norms: Norms) -> Norms:
    name = _tidy(norms.name)
    taken = {NO_NORMS, *(each.name for each in shipped_norms())}
    if _code(name).replace("_", "") in {"", *(each.replace("_", "") for each in taken)}:
        raise InputError(f"they need a name other than {', '.join(sorted(taken))}")
    if not 0 < len(norms.rows) <= MAX_ROWS:
        raise InputError(f"they need 1 to {MAX_ROWS} rows")
    if not re.fullmatch(r"[a-z]{2,3}", language := norms.language.strip().lower()):
        raise InputError('their language must be a code such as "en"')
    _check_seconds(norms.seconds)
    shape = list(norms.z_at_percentiles)
    is_rising = shape == sorted(shape) and all(map(math.isfinite, shape))
    if shape and not (len(shape) == len(PERCENTILES) and is_rising):
        raise InputError(f"their z_at_percentiles must be {len(PERCENTILES)} rising numbers")
    rows = []
    for number, row in enumerate(norms.rows, 1):
        with _naming(f"row {number}"):
            rows.append(_check_row(row))
    for (first, one), (second, other) in combinations(enumerate(rows, 1), 2):
        if _overlap(one, other):
            raise InputError(f"rows {first} and {second} overlap; a range includes both its ends")
    return replace(
        norms,
        name=name,
        cue=SUM_SIGN.join(_check_cue(norms.kind, part) for part in norms.cue.split(SUM_SIGN)),
        rows=tuple(rows),
        source=_tidy(norms.source) or name,
        language=language,
        rules=tuple(_check_rules(rules, norms.kind) for rules in norms.rules),
    )


def _check_row(row: NormsRow) -> NormsRow:
    numbers = (row.mean, row.sd, row.per_year_of_age, row.per_year_of_education)
    if not all(map(math.isfinite, numbers)) or row.sd <= 0:
        raise InputError("it needs a mean, and an sd over 0")
    if not all(0 <= low <= high for low, high in (row.age, row.education)):
        raise InputError("a range of years goes from low to high, as in [60, 79]")
    return replace(row, sex=_choose(row.sex, ["female", "male"], "sex") if row.sex else "")


def _overlap(one: NormsRow, other: NormsRow) -> bool:
    """Say whether some person would be in both rows."""
    ranges = ((one.age, other.age), (one.education, other.education))
    is_same_sex = one.sex == other.sex or "" in (one.sex, other.sex)
    return is_same_sex and all(a[0] <= b[1] and b[0] <= a[1] for a, b in ranges)


def as_table(value: Any) -> Any:
    """Turn a value into what TOML can hold, leaving out each field that has its default."""
    if isinstance(value, tuple):
        return [as_table(each) for each in value]
    if isinstance(value, Battery | Test | Norms | NormsRow):
        stated = (field for field in fields(value) if getattr(value, field.name) != field.default)
        return {field.name: as_table(getattr(value, field.name)) for field in stated}
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_SECONDS:
        return int(value)  # 60, not 60.0.
    return str(value) if isinstance(value, str) else value
