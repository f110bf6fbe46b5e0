import random
from itertools import pairwise

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import Battery
from clinic.pipeline.live.running_tests import RunningTests

ANIMALS, F = Test(TestKind.CATEGORY, "animals"), Test(TestKind.LETTER, "F", seconds=30)
STORY = Test(TestKind.STORY, "immediate")


def stated(tests):
    return [(t.test.cue, t.start, t.clock_start, t.end) for t in tests.statements.tasks]


def test_a_timed_test_ends_by_itself_and_any_test_at_the_next_press():
    tests = RunningTests()
    tests.begin(ANIMALS, 10)
    tests.start_clock(18)
    tests.begin(STORY, 300)
    tests.start_clock(330)
    tests.begin(F, 400)
    assert stated(tests) == [
        ("animals", 10, 18, 83),
        ("immediate", 300, 330, 400),
        ("F", 400, None, None),
    ]


def test_double_presses_and_slips_state_nothing_more():
    tests = RunningTests()
    tests.begin(F, 9)
    tests.begin(ANIMALS, 10)
    tests.begin(ANIMALS, 10.3)
    tests.start_clock(18)
    tests.start_clock(18.3)
    tests.begin(ANIMALS, 30)
    tests.end(40)
    tests.end(40.3)
    tests.start_clock(41)
    assert stated(tests) == [("animals", 10, 18, 40)]


def test_undo_lets_an_interrupted_test_go_on_with_its_clock():
    tests = RunningTests()
    tests.begin(ANIMALS, 10)
    tests.start_clock(18)
    tests.begin(F, 30)
    tests.undo()
    assert stated(tests) == [("animals", 10, 18, 83)]
    tests.remove(10)
    assert stated(tests) == []
    tests.undo()
    assert tests.current(50).test == ANIMALS


def test_tests_that_were_given_keep_their_battery():
    tests, battery = RunningTests(), Battery("Ours", (F,))
    tests.choose_battery(battery)
    tests.begin(F, 1)
    tests.choose_battery(None)
    assert tests.statements.battery == battery


def test_no_presses_make_tests_overlap():
    dice = random.Random(0)
    for _ in range(200):
        tests, now = RunningTests(), 0
        for _ in range(20):
            now += dice.choice([0, 0.2, 3, 80])
            action = dice.choice(["begin", "begin", "start_clock", "end", "undo", "remove"])
            start = dice.choice([0, *(task.start for task in tests.tasks)])
            arguments = {"begin": (dice.choice([ANIMALS, F, STORY]), now), "undo": ()}
            getattr(tests, action)(*(arguments | {"remove": (start,)}).get(action, (now,)))
            assert all(one.start < one.end <= two.start for one, two in pairwise(tests.tasks))
