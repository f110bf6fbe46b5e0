"""Making one visit of a day's parts, or of a recording and its transcript."""

import shutil
import wave

import pytest

from clinic.core.administrations import Test, TestKind
from clinic.core.errors import InputError
from clinic.core.statements import Statements
from clinic.core.tasks import TimedTask
from clinic.core.visit import Visit
from clinic.pipeline.seams import SEAM
from clinic.workspace import joining
from clinic.workspace.bin import Bin
from clinic.workspace.importing import import_analysis
from clinic.workspace.recording import encode_statements
from clinic.workspace.worker import work
from tests.builders import (
    CASES,
    CONSULTATION,
    CONSULTATION_SCRIPT,
    TURNS,
    recorded,
    speakers_tables,
    timed_turns,
    typed,
    upload,
    word_table,
    write,
    write_csv,
)
from tests.workspace.test_reruns import correct

DAY = Visit("P1", "2025-03-01")
LATER = [
    ("Doctor", "And what did you have for breakfast today?"),
    ("Patient", "Er, I had, I had some toast with marmalade and a pot of tea."),
    ("Doctor", "Who made it for you?"),
    ("Patient", "My daughter always brings it up on a tray."),
]
WRITERS = {
    "untimed": lambda path, turns: write(path.with_suffix(".txt"), typed(turns)),
    "timed words": lambda path, turns: word_table(path.with_suffix(".csv"), turns),
    "timed turns": lambda path, turns: write_csv(
        path.with_suffix(".csv"), [("speaker", "start", "end", "text"), *timed_turns(turns)]
    ),
}


def added(workspace, *paths, visit=DAY):
    keys = [upload(workspace, path, visit=visit).id for path in paths]
    work(workspace)
    return keys


def texts(workspace, key):
    return [word.text for word in workspace.history.latest(key).version.speech.words]


def step(workspace, name, key):
    getattr(workspace.history, name)(key, workspace.recording(key).revision)
    work(workspace)


def playback_frames(workspace, key):
    with wave.open(str(workspace.playback(key))) as sound:
        return sound.getnframes()


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
def test_typed_parts_add_up_and_the_seam_is_in_no_measure(workspace, tmp_path, writer):
    keys = added(workspace, writer(tmp_path / "talk", TURNS), writer(tmp_path / "more", LATER))
    words = [texts(workspace, key) for key in keys]
    apart = [workspace.history.latest(key).speakers for key in keys]
    joining.join(workspace, keys)
    work(workspace)
    assert texts(workspace, keys[0]) == [*words[0], SEAM, *words[1]]
    for whole, *parts in zip(workspace.history.latest(keys[0]).speakers, *apart, strict=True):
        for name in ("words", "filled_pauses", "turns", "gaps", "speaking_seconds"):
            assert (whole.measures[name] or 0) == sum(part.measures[name] or 0 for part in parts)


def test_the_work_on_each_part_is_kept_and_one_undo_separates_them(workspace, tmp_path):
    paths = word_table(tmp_path / "b.csv"), word_table(tmp_path / "a.csv", LATER)
    first, second = keys = added(workspace, *paths)
    workspace.update(first, comment="Late.")
    workspace.update(second, age=70, comment="Tired.")
    correct(workspace, first, lambda editor: editor.rewrite([1], "had"))
    correct(workspace, second, lambda editor: editor.rewrite([6], "lunch"))
    before = [texts(workspace, key) for key in keys]
    for _ in range(2):  # A double click.
        joining.join(workspace, keys)
    assert workspace.recording(first).age is None  # In case the job fails.
    work(workspace)
    joining.join(workspace, keys[::-1])  # A second tab, which still shows the offer.
    (joined,) = workspace.recordings()
    assert joined.state == "done"
    assert (joined.age, joined.comment) == (70, "Late.\n\nTired.")
    assert not workspace.history.losses(first)
    assert texts(workspace, first) == [*before[0], SEAM, *before[1]]
    with pytest.raises(InputError, match="a is here already, as part of b"):
        Bin(workspace).restore(second)

    step(workspace, "undo", first)
    assert [texts(workspace, each.id) for each in workspace.recordings()] == before
    own = [(each.age, each.comment) for each in workspace.recordings()]
    assert own == [(None, "Late."), (70, "Tired.")]
    step(workspace, "redo", first)
    assert [each.id for each in workspace.recordings()] == [first]
    assert workspace.recording(first).age == 70
    assert [each.id for each in Bin(workspace).recordings()] == [second]


def test_undo_loses_neither_details_typed_since_nor_a_part_that_was_erased(workspace, tmp_path):
    paths = write(tmp_path / "a.txt", typed()), write(tmp_path / "b.txt", typed(LATER))
    first, second = keys = added(workspace, *paths)
    workspace.update(second, age=70)
    joining.join(workspace, keys)
    work(workspace)
    whole = texts(workspace, first)
    workspace.update(first, age=71)
    step(workspace, "undo", first)
    assert workspace.recording(first).age == 71
    step(workspace, "redo", first)
    Bin(workspace).erase([second])
    with pytest.raises(InputError, match="emptied from the bin"):
        step(workspace, "undo", first)
    assert texts(workspace, first) == whole


def test_a_confirmed_score_in_a_later_part_stays_confirmed(workspace, tmp_path):
    test = [
        ("Doctor", "Name as many animals as you can in one minute."),
        ("Patient", "Dog, cat, horse, cow, sheep, lion, tiger, dog."),
    ]
    paths = write(tmp_path / "a.txt", typed()), write(tmp_path / "b.txt", typed(test))
    first, second = keys = added(workspace, *paths)
    (given,) = workspace.history.latest(second).scores
    correct(workspace, second, lambda editor: editor.confirm_score(given.key))
    joining.join(workspace, keys)
    work(workspace)
    (score,) = workspace.history.latest(first).scores
    assert (score.correct, score.is_confirmed) == (7, True)


def test_parts_that_may_not_fit_are_refused_at_once(workspace, tmp_path):
    def anonymous(name, turns):
        text = typed(turns).replace("Doctor", "Speaker 1").replace("Patient", "Speaker 2")
        return write(tmp_path / name, text)

    plain, timed, one, two = added(
        workspace,
        write(tmp_path / "plain.txt", typed()),
        word_table(tmp_path / "timed.csv", LATER),
        anonymous("one.txt", TURNS[:2]),
        anonymous("two.txt", LATER[:2]),
    )
    sides = upload(workspace, *speakers_tables(tmp_path), visit=DAY).id
    other_day = Visit("P1", "2025-04-01")
    (later,) = added(workspace, write(tmp_path / "later.txt", typed(LATER)), visit=other_day)
    refusals = {
        (plain,): "at least two",
        (plain, timed): "alike in their language, times and marks",
        (one, two): "must show who is who",
        (timed, sides): "a file for each speaker",
        (plain, later): "another patient code or date",
    }
    for keys, reason in refusals.items():
        with pytest.raises(InputError, match=reason):
            joining.join(workspace, keys)
    assert {(each.state, each.rerun) for each in workspace.recordings()} == {("done", "")}


@pytest.mark.slow
def test_recorded_parts_keep_their_order_and_live_tests_and_undo_restores_the_sound(
    workspace, tmp_path
):
    parts = sorted((CASES / "sound" / "parts").iterdir())
    named = zip(parts, ("talk", "more"), strict=True)
    copies = [shutil.copy(part, tmp_path / f"{name}{part.suffix}") for part, name in named]
    first, second = keys = [upload(workspace, path, visit=DAY).id for path in copies]
    task = TimedTask("animals", 1, None, Test(TestKind.CATEGORY, "animals"))
    workspace.update(second, statements=encode_statements(Statements(tasks=(task,))))
    work(workspace)
    frames, opening = [playback_frames(workspace, key) for key in keys], texts(workspace, first)[:3]
    joining.join(workspace, keys)
    work(workspace)
    assert (texts(workspace, first)[:3], playback_frames(workspace, first)) == (
        opening,
        sum(frames),
    )
    (moved,) = workspace.history.latest(first).provenance.statements.tasks
    assert (moved.start, moved.end) == pytest.approx((1 + frames[0] / 16000, sum(frames) / 16000))
    step(workspace, "undo", first)
    assert [playback_frames(workspace, key) for key in keys] == frames


@pytest.mark.slow
def test_a_transcript_that_comes_after_its_recording_is_offered_to_that_visit(
    sample, workspace, tmp_path
):
    import_analysis(workspace, sample, [recorded(CONSULTATION)])
    work(workspace)
    (sound,) = workspace.recordings()
    stranger = write(tmp_path / "other" / f"{CONSULTATION.stem}.txt", typed())
    added(workspace, stranger, write(tmp_path / "unrelated.txt", typed(LATER)), visit=Visit())
    (wrong,) = joining.find_transcript_offers(workspace)
    joining.keep_apart(workspace, wrong.keys)
    (transcript,) = added(workspace, CONSULTATION_SCRIPT)
    (offer,) = joining.find_transcript_offers(workspace)
    assert offer.keys == [sound.id, transcript]

    joining.join(workspace, offer.keys)
    assert not joining.find_transcript_offers(workspace)
    work(workspace)
    assert workspace.history.latest(sound.id).provenance.source == "aligned"
    assert (workspace.recording(sound.id).patient, workspace.recording(transcript)) == ("P1", None)
    step(workspace, "undo", sound.id)
    assert workspace.history.latest(sound.id).provenance.source == "recognised"
    assert workspace.recording(transcript)
