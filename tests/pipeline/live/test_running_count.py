from clinic.core.administrations import Test, TestKind
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Word
from clinic.pipeline.live.running_count import count_correct

ANIMALS = Test(TestKind.CATEGORY, "animals", seconds=20)
INSTRUCTION = 0, "Can you name as many animals as you can, such as a dog?"


def heard(*turns):
    """Words from each turn's speaker, start and text, a third of a second apart."""
    return [
        Word(text, f"Speaker {speaker}", start + n / 3, start + n / 3 + 0.3)
        for speaker, start, said in turns
        for n, text in enumerate(said.split())
    ]


def test_the_examiners_words_repeats_and_late_answers_are_not_counted():
    words = heard(
        (2, *INSTRUCTION),
        (1, 7, "Cat. Horse. Cat."),
        (2, 12, "Tiger? Lion?"),
        (1, 15, "Zebra."),
        (1, 27, "Camel."),
    )
    for clock_start in (6, None):
        assert count_correct(words, TimedTask("", 0, 31, ANIMALS, clock_start)) == (3, False)


def test_with_one_voice_only_what_follows_the_clocks_start_counts():
    words = heard((1, *INSTRUCTION), (1, 7, "Cat. Horse."))
    assert count_correct(words, TimedTask("", 0, None, ANIMALS)) is None
    assert count_correct(words, TimedTask("", 0, None, ANIMALS, 6)) == (2, True)


def test_silence_counts_nothing_and_an_unmarked_test_has_no_count():
    assert count_correct([], TimedTask("", 0, None, ANIMALS, 6)).correct == 0
    words = heard((2, *INSTRUCTION), (1, 7, "Cat."))
    assert count_correct(words, TimedTask("", 0, None, Test(TestKind.OTHER), 6)) is None


def test_a_list_that_the_examiner_reads_out_is_not_recall():
    test = Test(TestKind.WORD_LIST, "trial 1", items=("barrel", "goose", "candle"))
    words = heard(
        (1, 0, "Can you remember these? Barrel, goose, candle."), (2, 6, "Goose. Candle.")
    )
    assert count_correct(words, TimedTask("", 0, None, test)) == (2, False)
