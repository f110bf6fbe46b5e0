"""Verbatim recognition of one track, with every word checked against the audio."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from clinic.languages import ENGLISH
from clinic.speech.activity import FRAMES_PER_SECOND, Mask, Track, fill_gaps, mask_of, true_runs
from clinic.speech.recognisers.engine import Engine, Hypothesis
from clinic.speech.recognisers.language import check_english
from clinic.speech.recognisers.prompt import LIVE_PROMPT, PROMPT
from clinic.speech.recognisers.timing import WordTiming, max_frames, time_hypothesis
from clinic.speech.windows import AudioWindow, frames_with_margins, pack_windows

_LEAK_WORDS = 6  # So many of the prompt's words in a row are no coincidence.
_RUSH_WORDS, _RUSH_FRAMES = 8, 32  # Nobody says 8 words in 0.64 s.
_MIN_SPLIT_FRAMES = 4 * FRAMES_PER_SECOND  # A shorter window is decoded again whole.
# Stretches of wordless speech: those worth another try, and those worth marking.
_MIN_RETRY_FRAMES, _MIN_UNINTELLIGIBLE_FRAMES = 25, 10
_MIN_GAP_FRAMES = 10  # A shorter silence doesn't end such a stretch.
# A window of whose speech so much has no words is decoded again in halves.
_MIN_SKIPPED_FRAMES, _MAX_SKIPPED_SHARE = 3 * FRAMES_PER_SECOND, 0.4
_LIKE_UM = re.compile(r"[^\Waeiou]{1,2}umb?")
_LONE_GAP_FRAMES = FRAMES_PER_SECOND // 2
# The defaults of `whisper.transcribe`. The log-probability is a mean over tokens.
_NO_SPEECH_THRESHOLD, _LOG_PROBABILITY_THRESHOLD = 0.6, -1.0
_FIRST_PASS_SHARE = 0.9  # The first pass's share of the reported progress.


class HypothesisStatus(Enum):
    """Whether the audio bears out what Whisper wrote for a window."""

    GOOD = auto()
    NO_SPEECH = auto()
    HALLUCINATED = auto()


def recognise(
    track: Track,
    engine: Engine,
    report: Callable[[list[WordTiming], float], None] = lambda words, done: None,
    *,
    check_language: bool = True,
) -> list[WordTiming]:
    """Recognise a track's words, in order.

    After each batch of windows, `report` gets the words so far and the share that is done.
    """
    words: list[WordTiming] = []
    windows = list(pack_windows(track, track.speech))
    for done, heard in _decode_in_batches(windows, engine, check_language=check_language):
        words += heard
        report(words, _FIRST_PASS_SHARE * done / len(windows))

    # Whisper sometimes skips a phrase, or stops early. Alone, such a stretch is usually heard.
    stretches = find_wordless_speech(track, words, _MIN_RETRY_FRAMES)
    missed = mask_of(stretches, len(track.speech)) & track.speech
    remainder = replace(track, speech=missed)
    for _, heard in _decode_in_batches(
        list(pack_windows(remainder, missed, _outside_words(track, words))), engine
    ):
        # These scraps include coughs and rustling, which Whisper will also put words to.
        words += [word for word in heard if word.log_probability > _LOG_PROBABILITY_THRESHOLD]
    words.sort(key=lambda word: word.start)
    words = _recover_lone_fillers(track, words, engine)
    report(words, 1)
    return words


def _recover_lone_fillers(
    track: Track, words: list[WordTiming], engine: Engine
) -> list[WordTiming]:
    """Decode each isolated word that rhymes with "um" again alone, in case it is "um".

    Long silences are closed up in a window, and Whisper then hears "tiger, um" as "tiger, bum".
    """
    words = list(words)
    for n, word in enumerate(words):
        before = word.start - words[n - 1].end if n else _LONE_GAP_FRAMES
        after = words[n + 1].start - word.end if n + 1 < len(words) else _LONE_GAP_FRAMES
        if min(before, after) >= _LONE_GAP_FRAMES and _LIKE_UM.fullmatch(
            ENGLISH.normalise(word.text)
        ):
            alone = AudioWindow(
                track, frames_with_margins(mask_of([(word.start, word.end)], len(track.speech)))
            )
            (hypothesis,) = engine.decode([alone], PROMPT)
            if ENGLISH.normalise(engine.tokenizer.decode(hypothesis.tokens)) == "um":
                words[n] = replace(word, text=re.sub(r"\w+", "um", word.text))
    return words


def _outside_words(track: Track, words: Sequence[WordTiming]) -> Mask:
    return ~mask_of([(word.start, word.end) for word in words], len(track.speech))


def find_wordless_speech(
    track: Track, words: Sequence[WordTiming], shortest: int = _MIN_UNINTELLIGIBLE_FRAMES
) -> list[tuple[int, int]]:
    """Find the runs of frames that hold speech but none of these words."""
    free = _outside_words(track, words)
    stretches = true_runs(fill_gaps(track.speech & free, _MIN_GAP_FRAMES) & free)
    return [(start, end) for start, end in stretches if end - start >= shortest]


def _decode_in_batches(
    windows: Sequence[AudioWindow], engine: Engine, *, check_language: bool = False
) -> Iterator[tuple[int, list[WordTiming]]]:
    """Decodes the windows, and yields how many are done and the latest batch's words."""
    for first in range(0, len(windows), engine.batch_size):
        batch = windows[first : first + engine.batch_size]
        hypotheses = engine.decode(batch, PROMPT)
        if check_language and first == 0:
            check_english(batch, hypotheses, engine)
        pairs = zip(batch, hypotheses, strict=True)
        yield first + len(batch), [word for pair in pairs for word in verify_words(*pair, engine)]


def verify_words(window: AudioWindow, hypothesis: Hypothesis, engine: Engine) -> list[WordTiming]:
    """Return the hypothesis's words if the audio supports them, or else decode the window again."""
    words = time_hypothesis(window, hypothesis, engine.tokenizer)
    status = classify_hypothesis(hypothesis, words)
    is_invented = status is HypothesisStatus.HALLUCINATED
    is_cut_short = status is HypothesisStatus.GOOD and _skips_speech(window, words)
    if (is_invented or is_cut_short) and len(window.frames) >= _MIN_SPLIT_FRAMES:
        return [word for _, heard in _decode_in_batches(window.halves(), engine) for word in heard]
    if is_invented:
        (hypothesis,) = engine.decode([window], "")
        words = time_hypothesis(window, hypothesis, engine.tokenizer)
    if classify_hypothesis(hypothesis, words) is not HypothesisStatus.GOOD:
        return []
    return [word for word in words if word.end > word.start]


def _skips_speech(window: AudioWindow, words: Sequence[WordTiming]) -> bool:
    """Whether Whisper passed over speech in a way that a second try at the rest wouldn't mend.

    Now and then it answers a whole paragraph with "My pleasure.", and would again. Or it passes
    over the first sentence, on which its first word is then laid and drawn out to the limit.
    """
    first = words[0]
    if first.end - first.start >= max_frames(first.text):
        return True
    skipped = _outside_words(window.track, words)[window.frames[window.speech]]
    return bool(skipped.sum() >= max(_MIN_SKIPPED_FRAMES, _MAX_SKIPPED_SHARE * len(skipped)))


def classify_hypothesis(hypothesis: Hypothesis, words: Sequence[WordTiming]) -> HypothesisStatus:
    """Classify a hypothesis as speech, silence or a hallucination.

    Repetition in itself counts for nothing here: only whether there was time to say it.
    """
    if not words:
        return HypothesisStatus.NO_SPEECH
    if (
        hypothesis.no_speech > _NO_SPEECH_THRESHOLD
        and np.mean(hypothesis.log_probabilities) < _LOG_PROBABILITY_THRESHOLD
    ):
        return HypothesisStatus.NO_SPEECH
    lengths = [word.end - word.start for word in words]
    rushed = any(
        sum(lengths[i : i + _RUSH_WORDS]) < _RUSH_FRAMES
        for i in range(len(words) - _RUSH_WORDS + 1)
    )
    prompted = _ngrams(PROMPT.split()) | _ngrams(LIVE_PROMPT.split())
    leaked = _ngrams([word.text for word in words]) & prompted
    if rushed or leaked or not hypothesis.finished:
        return HypothesisStatus.HALLUCINATED
    return HypothesisStatus.GOOD


def _ngrams(texts: Sequence[str]) -> set[tuple[str, ...]]:
    plain = [ENGLISH.normalise(text) for text in texts]
    return {tuple(plain[i : i + _LEAK_WORDS]) for i in range(len(plain) - _LEAK_WORDS + 1)}
