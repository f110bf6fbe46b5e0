"""Tags for a language that has no tagger: its filled pauses, and where its utterances end."""

from clinic.core.recipe import Component
from clinic.core.transcript import TaggedTranscript, Tags, Transcript

NO_TAGGER = Component("none")
"""What a recipe names in place of a tagger, where the tags came from `tag_plainly`."""


def tag_plainly(transcript: Transcript) -> TaggedTranscript:
    """Mark each filled pause, and end an utterance with each sentence and each turn.

    No word gets a part of speech, and none is in a repair.
    """
    language, words = transcript.language, transcript.words
    turn_of = {i: n for n, (_, positions) in enumerate(transcript.turns()) for i in positions}
    tags = [Tags()] * len(words)
    for stream in transcript.streams.values():
        starts = True
        for position, following in zip(stream, [*stream[1:], None], strict=True):
            text = words[position].text
            ends_turn = following is None or turn_of[following] != turn_of[position]
            ends = ends_turn or language.ends_sentence(text)
            tags[position] = Tags(
                edit_term=language.is_filled_pause(text),
                starts_utterance=starts,
                ends_utterance=ends,
            )
            starts = ends
    return TaggedTranscript.of(transcript, tags)
