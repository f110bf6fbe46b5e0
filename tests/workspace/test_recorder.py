import numpy as np
import pytest

from clinic.core.administrations import Test, TestKind
from clinic.core.errors import InputError
from clinic.core.statements import Statements
from clinic.core.tasks import TimedTask
from clinic.speech.audio import decode
from clinic.workspace.recorder import Recorder, queue_abandoned
from clinic.workspace.store import Workspace


def tone(rate):
    return (8000 * np.sin(2 * np.pi * 220 * np.arange(rate) / rate)).astype("<i2")


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
def test_the_file_is_whole_while_it_grows_and_is_queued_when_closed(tmp_path, rate):
    workspace = Workspace(tmp_path)
    recorder = Recorder(workspace, rate, "P1", 2)
    path = workspace.folder_of(recorder.id) / "1.wav"
    heard = b"".join(recorder.write(block.tobytes()) for block in np.split(tone(rate), 10))
    assert decode(path).tobytes() == heard
    queue_abandoned(workspace)
    workspace.tidy()
    assert workspace.recording(recorder.id).state == "recording"

    recorder.close()
    recording = workspace.recording(recorder.id)
    assert (recording.state, recording.patient, recording.speakers) == ("queued", "P1", 2)
    np.testing.assert_allclose(decode(path)[0][50:-50], tone(16_000)[50:-50], atol=20)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_test_that_is_under_way_ends_with_the_sound(tmp_path, is_killed):
    workspace = Workspace(tmp_path)
    recorder = Recorder(workspace, 48_000, "", None)
    recorder.write(tone(48_000).tobytes())
    assert recorder.seconds == 1
    task = TimedTask("F", 0.2, 65.5, Test(TestKind.LETTER, "F"), clock_start=0.5)
    recorder.state(Statements(tasks=(task,)))
    if is_killed:
        recorder._open.close()
        queue_abandoned(workspace)
    else:
        recorder.close()
    (stored,) = workspace.recordings("queued")[0].stated_for_analysis.tasks
    assert stored == task._replace(end=pytest.approx(1, abs=0.01))


def test_the_limits_keep_what_came_before_them(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    with pytest.raises(InputError, match="sample rate"):
        Recorder(workspace, 5, "", None)
    monkeypatch.setattr("clinic.workspace.recorder.MAX_HOURS", 2.5 / 3600)
    recorder = Recorder(workspace, 16_000, "", None)
    recorder.write(tone(16_000).tobytes())
    with pytest.raises(InputError, match="longer than"):
        recorder.write(tone(16_000).tobytes())
    recorder.close()
    (path,) = tmp_path.glob("recordings/*/1.wav")
    assert decode(path).shape == (1, 16_000)
