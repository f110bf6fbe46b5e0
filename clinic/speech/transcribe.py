"""The speech stage as a whole: a recording becomes a transcript, or times one that exists."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clinic.core.errors import InputError
from clinic.core.lexicon import is_word
from clinic.core.progress import Progress, silent
from clinic.core.transcript import Span, Transcript, Word
from clinic.languages import ENGLISH, Language
from clinic.speech.activity import FRAMES_PER_SECOND, Track
from clinic.speech.pitch import Prosody
from clinic.speech.recognisers.alignment import align
from clinic.speech.recognisers.laughter import replace_laughter
from clinic.speech.recognisers.loading import load_recogniser
from clinic.speech.recognisers.parakeet.weights import convert_once
from clinic.speech.recognisers.recogniser import find_wordless_speech, recognise
from clinic.speech.recognisers.switching import replace_other_languages
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.recognisers.weights import is_parakeet, locate
from clinic.speech.recognisers.whisper.language import IDENTIFIER
from clinic.speech.speakers.counting import CHANNEL_PRIOR, ROOM_PRIOR
from clinic.speech.speakers.diarisation import assign_speakers
from clinic.speech.speakers.voices import fetch_encoder
from clinic.speech.visit_sound import VisitSound
from clinic.speech.vocal_sounds import add_vocal_sounds

Preview = Callable[[Sequence[Word]], None]
"""A callback that gets the words so far, before anyone knows who said them."""

# Turns that end so far beyond the last word are probably in milliseconds.
_MAX_TURNS_RATIO, _TURNS_SLACK_FRAMES = 10, 600 * FRAMES_PER_SECOND
_ONE_AT_A_TIME = threading.Lock()  # The loaded recogniser is shared.


class Transcription(NamedTuple):
    transcript: Transcript
    """A stretch in another language is one note among its words, such as "[Spanish]"."""
    count_doubtful: bool
    """Whether there may well be more or fewer speakers."""
    count_probability: float | None = None
    """The probability of the number of speakers, where a model chose that number."""


def fetch_models(model: str, progress: Progress = silent) -> Path:
    """Download the models that a recording needs."""
    folder = locate(model, progress)
    if is_parakeet(folder):
        convert_once(folder, progress)
    locate(IDENTIFIER, progress)
    fetch_encoder(progress)
    return folder


def transcribe(
    sound: VisitSound,
    model: str,
    *,
    speakers: int | None = None,
    turns: Sequence[Span] = (),
    known: Sequence[Word] = (),
    vocabulary: Sequence[str] = (),
    language: Language = ENGLISH,
    progress: Progress = silent,
    preview: Preview | None = None,
) -> Transcription:
    """Transcribe a recording verbatim, with word times and speakers.

    The number of `speakers` is estimated unless given. `turns`, if given, say who speaks when.
    `known` are the words that were recognised in its mixed channels before, if any.
    `vocabulary` lists words to favour, such as drugs and names.
    """
    with _ONE_AT_A_TIME:
        progress("Reading the recording", 0)
        tracks = sound.speaker_tracks()
        if turns or not tracks or speakers not in (None, len(tracks)):
            tracks = [sound.mixed_track()]
        if known and len(tracks) == 1:
            heard = [[WordTiming.of(word) for word in known]]
        else:
            recognised = _recognise(tracks, model, vocabulary, language, progress, preview)
            recogniser = load_recogniser(locate(model), vocabulary, language)
            heard = [
                add_vocal_sounds(
                    track, replace_laughter(replace_other_languages(track, words, recogniser))
                )
                for track, words in zip(tracks, recognised, strict=True)
            ]
            if not any(is_word(word.text) for own in heard for word in own):
                raise InputError(f"no {language.name} speech was found in it")

        progress("Telling the speakers apart", 0)
        if turns:
            names, doubtful, probability = [_speakers_from_turns(turns, heard[0])], False, None
        else:
            names, doubtful, probability = _estimate_speakers(tracks, heard, speakers)
        words, unintelligible = [], []
        for track, own, who in zip(tracks, heard, names, strict=True):
            prosody = Prosody(track)
            spoken = [
                _add_time_and_prosody(Word(w.text, name), w, prosody)
                for w, name in zip(own, who, strict=True)
            ]
            words += spoken
            unintelligible += _find_unintelligible(track, own, who)
            unintelligible += [word.span for word in spoken if word.span and not is_word(word.text)]
        words.sort(key=lambda word: word.start or 0)
        unintelligible.sort(key=lambda span: span.start)
        transcript = Transcript(
            tuple(words), tuple(unintelligible), shows_overlap=len(tracks) > 1, language=language
        )
        return Transcription(transcript, doubtful, probability)


def add_times(
    sound: VisitSound,
    transcript: Transcript,
    model: str,
    progress: Progress = silent,
    vocabulary: Sequence[str] = (),
) -> Transcript:
    """Time a transcript's words by its recording. Words that aren't found there get no time."""
    with _ONE_AT_A_TIME:
        progress("Reading the recording", 0)
        track = sound.mixed_track()
        (heard,) = _recognise([track], model, vocabulary, transcript.language, progress, None)
        progress("Timing the transcript", 0)
        spoken = sorted(i for stream in transcript.streams.values() for i in stream)
        recogniser = load_recogniser(locate(model), language=transcript.language)
        placed = align(track, [transcript.words[i].text for i in spoken], heard, recogniser)
        words = [replace(word, start=None, end=None) for word in transcript.words]
        prosody = Prosody(track)
        for number, found in placed.items():
            words[spoken[number]] = _add_time_and_prosody(words[spoken[number]], found, prosody)
        speakers = [words[spoken[number]].speaker for number in placed]
        unintelligible = _find_unintelligible(track, list(placed.values()), speakers)
        timed = Transcript(
            tuple(words), tuple(unintelligible), shows_overlap=False, language=transcript.language
        )
        if timed.has_word_times:
            return timed
        # The recording is an excerpt, so the transcript's own times are by another clock.
        return replace(timed, words=tuple(replace(word, passage=None) for word in words))


def _recognise(
    tracks: Sequence[Track],
    model: str,
    vocabulary: Sequence[str],
    language: Language,
    progress: Progress,
    preview: Preview | None,
) -> list[list[WordTiming]]:
    heard: list[list[WordTiming]] = []
    if any(track.speech.any() for track in tracks):
        folder = fetch_models(model, progress)
        progress("Transcribing", 0)

        def report(words: list[WordTiming], done: float) -> None:
            progress("Transcribing", (len(heard) + done) / len(tracks))
            if preview:
                preview([Word(w.text, "", _seconds(w.start), _seconds(w.end)) for w in words])

        recogniser = load_recogniser(folder, vocabulary, language)
        for track in tracks:
            heard.append(recognise(track, recogniser, report))
    if not any(heard):
        raise InputError("no speech was found in it")
    return heard


def _seconds(frame: int) -> float:
    return frame / FRAMES_PER_SECOND


def _add_time_and_prosody(word: Word, heard: WordTiming, prosody: Prosody) -> Word:
    times = _seconds(heard.start), _seconds(heard.end)
    return Word(word.text, word.speaker, *times, None, *prosody.of(heard.start, heard.end))


def _estimate_speakers(
    tracks: Sequence[Track], heard: Sequence[list[WordTiming]], count: int | None
) -> tuple[list[list[str]], bool, float | None]:
    """Name each word's speaker, in order of first speaking, and say how sure their number is."""
    prior = ROOM_PRIOR if len(tracks) == 1 else CHANNEL_PRIOR
    if count and len(tracks) > 1:  # It equals the number of tracks, so each has one speaker.
        count = 1
    found = [assign_speakers(t, w, count, prior) for t, w in zip(tracks, heard, strict=True)]
    labels = [each.labels.tolist() for each in found]
    firsts = sorted(
        (words[own.index(label)].start, channel, label)
        for channel, (words, own) in enumerate(zip(heard, labels, strict=True))
        for label in set(own)
    )
    names = {(channel, label): f"Speaker {n}" for n, (_, channel, label) in enumerate(firsts, 1)}
    named = [[names[channel, label] for label in own] for channel, own in enumerate(labels)]
    chances = [each.probability for each in found if each.probability is not None]
    return named, any(each.doubtful for each in found), math.prod(chances) if chances else None


def _most_overlapping(starts: np.ndarray, ends: np.ndarray, start: float, end: float) -> int:
    """Return the index of the stretch that overlaps `start` to `end` most, or of the nearest."""
    return int((np.minimum(ends, end) - np.maximum(starts, start)).argmax())


def _speakers_from_turns(turns: Sequence[Span], words: Sequence[WordTiming]) -> list[str]:
    starts, ends = np.array([(turn.start, turn.end) for turn in turns]).T * FRAMES_PER_SECOND
    last = words[-1].end
    if starts.min() > last or ends.max() > _MAX_TURNS_RATIO * last + _TURNS_SLACK_FRAMES:
        raise InputError("the speaker turns don't fit the recording; are their times in seconds?")
    return [turns[_most_overlapping(starts, ends, w.start, w.end)].speaker for w in words]


def _find_unintelligible(
    track: Track, words: Sequence[WordTiming], speakers: Sequence[str]
) -> list[Span]:
    """Find the speech that has no words, and give each stretch to whoever spoke nearest to it."""
    if not words:
        return [
            Span(_seconds(start), _seconds(end))
            for start, end in find_wordless_speech(track, words)
        ]
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    return [
        Span(_seconds(start), _seconds(end), speakers[_most_overlapping(starts, ends, start, end)])
        for start, end in find_wordless_speech(track, words)
    ]
