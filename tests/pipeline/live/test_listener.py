"""The live path with the real models, on the synthetic sample."""

import io
import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import clinic
from clinic.core.errors import InputError
from clinic.languages import ENGLISH
from clinic.pipeline.live.readers import count_repeated
from clinic.pipeline.live.sizes import EngineSelector, choose_size
from clinic.speech.audio import SAMPLE_RATE, decode_stream
from clinic.speech.recognisers.timing import WordTiming
from tests.speech.sound import cut, hiss, save

LIVE = [sys.executable, "-m", "clinic", "live", "--asr-model", "tiny.en"]
SETTLED_WITHIN = 4  # Seconds, as docs/developer/live.md promises.


def final_words(updates):
    shown = {position: word for update in updates for position, word in update.changes.items()}
    return [word for _, word in sorted(shown.items()) if word]


def said(words):
    return " ".join(ENGLISH.normalise(each.word.text) for each in words)


@pytest.fixture(scope="module")
def updates():
    listener = clinic.Listener(asr_model="base.en")
    fed = [update for block in np.split(cut(0, 27), 27) for update in listener.feed(block)]
    return [*fed, listener.finish()]


def test_fillers_and_repeats_are_kept_tagged_and_given_to_their_speaker(updates):
    words = final_words(updates)
    assert "um it's my memory i i keep losing things and uh my daughter" in said(words)
    assert "left the the stove" in said(words)
    doctor, patient = updates[-1].speakers.values()
    assert (doctor["filled_pauses"], doctor["repairs"], doctor["words"]) == (0, 0, 15)
    assert (patient["filled_pauses"], patient["repeats"]) == (3, 2)
    assert all(each.tags for each in words)


def test_words_come_at_once_and_a_settled_one_never_changes(updates):
    final = [(w.word.text, w.word.start, w.word.end) for w in final_words(updates)]
    revised = 0
    for count, update in enumerate(updates, 1):
        shown = [(w.word.text, w.word.start, w.word.end) for w in final_words(updates[:count])]
        assert shown[: update.settled] == final[: update.settled]
        assert update.settled >= sum(end < update.heard - SETTLED_WITHIN for *_, end in final)
        revised += shown != final[: len(shown)]
    assert revised
    assert updates[-1].settled == len(final)
    times = [time for _, *span in final for time in span]
    assert times == sorted(times)


def test_long_background_gives_no_words_and_later_times_are_right():
    listener = clinic.Listener(asr_model="tiny.en", speakers=1)
    quiet = listener.feed(np.zeros(20 * SAMPLE_RATE)) + listener.feed(hiss(50, 0.003))
    assert not any(update.changes or update.unintelligible for update in quiet)
    words = final_words([*listener.feed(cut(0, 3.5).tobytes()), listener.finish()])
    assert said(words) == "good morning what brings you in today"
    assert 70 <= words[0].word.start < words[-1].word.end < 73.5
    with pytest.raises(InputError, match="has finished"):
        listener.feed(b"")


def test_speech_without_words_is_reported_and_odd_sound_is_refused(monkeypatch):
    listener = clinic.Listener(asr_model="tiny.en")
    for sound in (np.zeros((2, 9000), np.int16), np.full(9000, 300.0), np.zeros(9, int), b"odd"):
        with pytest.raises(InputError, match="mono"):
            listener.feed(sound)
    for module in ("speech.recognisers.whisper.recogniser", "pipeline.live.readers"):
        monkeypatch.setattr(f"clinic.{module}.split_words", lambda *_: [])
    updates = [*listener.feed(cut(0, 3.5)), listener.finish()]
    assert not final_words(updates)
    assert sum(span.duration for update in updates for span in update.unintelligible) > 1.5


@pytest.mark.parametrize(
    ("model", "seconds", "wanted"),
    [
        ("base.en", 0.3, "base.en"),
        ("base.en", 0.1, "small.en"),
        ("base.en", 0.9, "tiny.en"),
        ("small.en", 0.6, "small.en"),
        ("tiny.en", 0.25, "tiny.en"),
        ("tiny.en", 5, "tiny.en"),
    ],
)
def test_the_size_follows_the_machine_but_not_one_slow_pass(model, seconds, wanted):
    assert choose_size(model, [seconds] * 9 + [20]) == wanted


@pytest.mark.parametrize("quick_passes", [0, 40])
def test_a_slow_machine_gets_a_smaller_engine_within_seconds(quick_passes):
    sizes = EngineSelector()
    first = sizes.engine
    for seconds in [0.4] * quick_passes + [2] * 4:
        assert sizes.engine is first
        first.encoding_seconds = seconds
        sizes.adapt()
        if sizes.name != "base.en":
            break
    assert (sizes.name, sizes.engine is first) == ("tiny.en", False)


def test_parakeet_writes_each_word_once_and_does_not_guess_how_a_sentence_goes_on():
    listener = clinic.Listener(asr_model="parakeet")
    updates = [update for block in np.split(cut(0, 7), 7) for update in listener.feed(block)]
    words = final_words([*updates, listener.finish()])
    assert said(words) == "good morning what brings you in today well um it's my memory"
    assert updates[-1].asr_model == "parakeet"


@pytest.mark.parametrize(
    ("heard", "count"),
    [
        ([("I", 0, 10), ("left", 10, 25), ("the", 25, 35), ("the", 40, 48), ("stove", 48, 70)], 3),
        ([("I", 0, 10), ("left", 10, 18), ("the", 18, 26), ("stove", 26, 70)], 3),
        ([("Aye", 0, 10), ("laughed", 10, 35), ("stove", 40, 70)], 2),
        ([("I", 0, 10), ("uh", 10, 12), ("left", 12, 25), ("a", 25, 35), ("stove", 40, 70)], 4),
        ([], 0),
    ],
)
def test_settled_words_that_are_heard_again_are_told_from_new_ones(heard, count):
    settled = [("I", 0, 10), ("left", 10, 25), ("the", 25, 35)]
    context, again = ([WordTiming(*word, 0) for word in own] for own in (settled, heard))
    assert count_repeated(context, again, ENGLISH) == count


@pytest.mark.parametrize(
    ("ending", "codec"), [("flac", "flac"), ("mp3", "mp3"), ("ogg", "libopus"), ("webm", "libopus")]
)
def test_a_pipe_may_hold_any_streamable_format(tmp_path, ending, codec):
    content = io.BytesIO(save(tmp_path / f"a.{ending}", cut(0, 3), codec).read_bytes())
    samples = np.concatenate(list(decode_stream(SimpleNamespace(read=content.read))))
    assert len(samples) / SAMPLE_RATE == pytest.approx(3, abs=0.15)
    assert samples.std() == pytest.approx(cut(0, 3).std(), rel=0.15)


def test_the_command_answers_while_its_input_is_still_open(tmp_path):
    sound = save(tmp_path / "a.wav", [cut(0, 7)] * 2, rate=44_100).read_bytes()
    with subprocess.Popen(LIVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(sound[: len(sound) // 2])
        process.stdin.flush()
        first = json.loads(process.stdout.readline())
        rest, _ = process.communicate(sound[len(sound) // 2 :])
    assert process.returncode == 0
    assert (first["changes"][0]["word"], first["asr_model"]) == ("Good", "tiny.en")
    lines = [first, *map(json.loads, rest.splitlines())]
    words = {change["position"]: change for line in lines for change in line["changes"]}
    (filler,) = (word for word in words.values() if ENGLISH.normalise(word.get("word", "")) == "um")
    assert (filler["disfluency"], filler["marks"]) == ("e", ["edit"])
    assert lines[-1]["heard"] == pytest.approx(7, abs=0.05)


def test_a_file_and_bad_input(run, tmp_path):
    path = save(tmp_path / "a.flac", cut(0, 3.5), "flac")
    lines = [json.loads(line) for line in run("live", path, *LIVE[4:]).out.splitlines()]
    assert (lines[-1]["settled"], lines[-1]["heard"]) == (7, 3.5)
    assert "b.wav" in run("live", tmp_path / "b.wav", status=1).err
    (tmp_path / "bare").write_bytes(cut(0, 1).tobytes())
    with (tmp_path / "bare").open("rb") as pipe, pytest.raises(InputError, match="--raw"):
        list(clinic.listen(pipe, asr_model="tiny.en"))
