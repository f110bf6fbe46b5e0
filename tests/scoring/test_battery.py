import random
import string
from contextlib import suppress

import pytest

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import Battery, Norms, NormsRow
from clinic.core.errors import InputError
from clinic.core.stored import NewerFormatError
from clinic.scoring.battery import (
    MAX_BYTES,
    check_battery,
    load_battery,
    parse_battery,
    shipped_batteries,
    write_battery,
)
from tests.builders import write

ANIMALS = '[[tests]]\nkind = "category"\ncue = "animals"\n'
OWN_NORMS = '[[norms]]\nname = "ours"\nkind = "category"\ncue = "animals"\n'


def word_list(cue, *words, name=""):
    return Test(TestKind.WORD_LIST, cue, name, items=words)


@pytest.mark.parametrize("name", shipped_batteries())
def test_a_shipped_battery_loads_by_name_and_holds_no_test_material(name):
    battery = load_battery(name.upper())
    assert battery.tests
    assert not any(test.items for test in battery.tests)


def test_fas_is_three_letters_and_animals():
    assert [test.cue for test in load_battery("fas").tests] == ["F", "A", "S", "animals"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_hand_typed_file_reads_as_a_clean_one(tmp_path, encoding):
    typed = """
        [[Test]]
        Kind = "Letter"
        CUE = " p "
        Seconds = "90"
        Rules = "ACE-3"
        Reliable-Change = 5

        [[Test]]
        kind = "Word list"
        cue = "Trial1"
        items = ["café", " ice  cream ", ""]

        [[Test]]
        kind = "word-list"
        cue = "Delayed recall"
    """.replace("\n", "\r\n")
    assert load_battery(write(tmp_path / "Ward 4.toml", typed, encoding)) == Battery(
        "Ward 4",
        (
            Test(TestKind.LETTER, "P", seconds=90, rules="ace3", reliable_change=5),
            word_list("trial 1", "café", "ice cream"),
            word_list("delayed", "café", "ice cream"),
        ),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs 1 to 100 tests"),
        (ANIMALS * 101, "needs 1 to 100 tests"),
        ("colour = 1\n" + ANIMALS, 'unknown key "colour"'),
        (ANIMALS * 2 + "secnds = 60", 'test 2: unknown key "secnds"'),
        (ANIMALS + 'rules = "boston"', 'unknown rule set "boston"'),
        (ANIMALS + 'rules = "moca"', 'unknown rule set "moca"; here you can use .*cerad'),
        (ANIMALS + 'norms = "mayo"', 'unknown norms "mayo"; here you can use .*nhanes'),
        (ANIMALS + "seconds = -1", "time limit"),
        (ANIMALS + "seconds = nan", "time limit"),
        (ANIMALS + 'seconds = "a minute"', "its seconds can't be read"),
        (ANIMALS + "reliable_change = 0", "reliable change"),
        (ANIMALS + 'items = ["dog"]', "only a word list"),
        (ANIMALS + ANIMALS.replace("tests", "Test"), "spelt in two ways"),
        (ANIMALS.replace('"animals"', "“animals”"), "line 3.*straight quotes"),
        ('[[tests]]\ncue = "F"', "it has no kind"),
        ('[[tests]]\nkind = "drawing"', 'unknown kind of test "drawing"'),
        ('[[tests]]\nkind = "letter"\ncue = "FAS"', "one letter"),
        ('[[tests]]\nkind = "word_list"\nitems = "hat, cup"', "a list in"),
        ('[[tests]]\nkind = "word_list"\nitems = ["hat, cup"]', "has a comma"),
        ('[[tests]]\nkind = "word_list"\nitems = ["hat", "Hat"]', "there twice"),
        ('tests = ["animals"]', "must be a table"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * (MAX_BYTES + 1), "at most 500 kB"),
        (ANIMALS + OWN_NORMS + "rows = [{mean = 9, sd = 0}]", "norms 1: row 1: .* sd over 0"),
        (ANIMALS + OWN_NORMS.replace("ours", "NACC") + "rows = [{mean=9, sd=1}]", "name other"),
        (
            ANIMALS
            + OWN_NORMS
            + "rows = [{age=[60,70], mean=9, sd=1}, {age=[70,80], mean=8, sd=1}]",
            "rows 1 and 2 overlap",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_battery(text)


def test_a_later_version_is_told_from_a_damaged_file():
    with pytest.raises(NewerFormatError):
        parse_battery("version = 2\nnew_key = 1")


def test_a_missing_file_is_refused_with_the_shipped_names(tmp_path):
    with pytest.raises(InputError, match=r"neither a file nor .* ace3"):
        load_battery(tmp_path / "fas")


def test_a_delayed_recall_takes_the_list_that_was_learnt():
    learnt = word_list("trial 1", "hat", "cup", name="Long")
    tests = (learnt, word_list("interference", "oak"), word_list("delayed"))
    assert check_battery(Battery("B", tests)).tests[2].items == learnt.items

    second = word_list("trial 1", "pen", name="Short")
    named = Battery("B", (learnt, second, word_list("delayed", name="Long")))
    assert check_battery(named).tests[2].items == learnt.items
    with pytest.raises(InputError, match="test 3: it could recall several"):
        check_battery(Battery("B", (learnt, second, word_list("delayed"))))


def random_battery(rng):
    def text():
        return "w" + "".join(rng.choices("ab Z\"'\\#=[]{}|é中\t\n", k=rng.randrange(12)))

    def maybe(value, default=None):
        return rng.choice([value, default])

    def test():
        kind = rng.choice(list(TestKind))
        cue = rng.choice(string.ascii_letters) if kind is TestKind.LETTER else text()
        is_fluency = kind in (TestKind.LETTER, TestKind.CATEGORY)
        has_items = not is_fluency and kind is not TestKind.OTHER
        items = tuple(f"{n}{text()}" for n in range(rng.randint(1, 5))) if has_items else ()
        rules = maybe("ace3", "") if is_fluency else ""
        seconds, change = maybe(rng.uniform(1, 300)), maybe(rng.randint(1, 9))
        return Test(kind, cue, maybe(text(), ""), seconds, rules, maybe("none", ""), items, change)

    def norms():
        rows = tuple(
            NormsRow(rng.uniform(0, 30), rng.uniform(1, 9), (age, age + 9), sex=maybe("male", ""))
            for age in range(20, rng.randint(21, 90), 10)
        )
        return Norms(text(), TestKind.LETTER, "c+f+l", rows, text(), rules=maybe(("cowat",), ()))

    tests = tuple(test() for _ in range(rng.randint(1, 6)))
    return Battery(text(), tests, tuple(norms() for _ in range(rng.randrange(3))))


def test_any_battery_reads_back_as_it_was_written():
    rng = random.Random(0)
    for _ in range(200):
        battery = random_battery(rng)
        assert parse_battery(write_battery(battery)) == check_battery(battery)


def test_a_mistyped_file_is_refused_or_reads_back_as_itself():
    rng = random.Random(1)
    typos = [
        "",
        "[",
        "]",
        '"',
        "\n",
        "=",
        "1",
        "{}",
        "true",
        "-inf",
        "2020-01-01",
        "[[]]",
        "\\u0000",
    ]
    for _ in range(400):
        parts = write_battery(random_battery(rng)).replace("\n", " \n ").split(" ")
        parts[rng.randrange(len(parts))] = rng.choice(typos)
        battery = None
        with suppress(InputError):
            battery = parse_battery(" ".join(parts))
        assert battery is None or parse_battery(write_battery(battery)) == battery
