from hypothesis import given, settings
from hypothesis import strategies as st

from clinic.core.transcript import Role, Transcript, Word, mark_classes
from clinic.measures.catalogue import measure
from clinic.measures.conversation import Conversation
from clinic.measures.sample import Sample
from clinic.pipeline.live.transcript import RunningTranscript

SAID = st.tuples(st.sampled_from("I I the the uh went you know so".split()), st.sampled_from("AAB"))
REVISIONS = st.lists(st.tuples(st.integers(0, 12), st.lists(SAID, max_size=10)), max_size=8)


@settings(max_examples=40)
@given(REVISIONS)
def test_any_revisions_end_with_the_tags_and_rates_of_the_final_words(tagger, revisions):
    running, shown = RunningTranscript(tagger), {}
    for back, said in revisions:
        first = max(len(running.words) - back, 0)
        words = [Word(*each, n / 2, n / 2 + 0.3) for n, each in enumerate(said, first)]
        shown |= running.revise(first, words)
    shown |= running.revise(len(running.words), [], final=True)

    whole = tagger.tag_transcript(Transcript(tuple(running.words)))
    marks = mark_classes(whole.tags, list(whole.streams.values()))
    final = [(w.word, w.tags, " ".join(w.marks)) for _, w in sorted(shown.items()) if w]
    assert final == list(zip(whole.words, whole.tags, marks, strict=True))
    assert running.rates().keys() == whole.streams.keys()
    conversation = Conversation.of(whole, dict.fromkeys(whole.streams, Role.OTHER))
    for speaker, rates in running.rates().items():
        assert rates.items() <= measure(Sample(conversation, speaker)).items()
