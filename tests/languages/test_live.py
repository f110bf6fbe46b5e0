"""Live tags in a language without a tagger."""

from clinic.core.transcript import Word
from clinic.pipeline.live.plain_stream import PlainTagger
from clinic.pipeline.live.transcript import RunningTranscript


def test_fillers_and_repeats_are_counted_as_words_come_and_go(toy):
    running = RunningTranscript(PlainTagger(toy), toy)
    words = [Word(text, "A") for text in ["Äh,", "er", "er", "kommt.", "Um", "ähm", "acht."]]
    for number, word in enumerate(words):
        running.revise(number, [word])
    counts = running.rates()["A"]
    assert [counts.get(name) for name in ("filled_pauses", "repeats", "repairs")] == [2, 1, None]
    running.revise(2, [Word("geht.", "A")], final=True)
    assert [running.rates()["A"][name] for name in ("words", "repeats")] == [3, 0]
