"""Live recordings through the app's own WebSocket, fed faster than a microphone could."""

import json
import resource
import threading

import numpy as np
import psutil
from filelock import FileLock
from playwright.sync_api import expect
from websockets.sync.client import connect

from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.ui.access import link, read_secret
from tests.speech.sound import cut, hiss
from tests.ui.driver import button, cookie

MINUTES, SPOKEN_AT = 60, (0, 30, 59)


def minute(number):
    sound = hiss(60, 10).astype("<i2")
    if number in SPOKEN_AT:
        sound[: 3 * SAMPLE_RATE] = cut(0, 3)
    return sound


def test_an_hour_is_stored_whole_and_its_last_words_have_their_times(workspace, app):
    words, caught_up = {}, threading.Event()

    def listen():
        for message in map(json.loads, socket):
            words.update((each["position"], each) for each in message.get("changes", ()))
            if message.get("heard", 0) > 60 * MINUTES - 50:
                caught_up.set()

    headers = {"Cookie": cookie(link(app.url, read_secret(app.workspace)))}
    address = f"ws://127.0.0.1:{app.port}/microphone"
    server = psutil.Process(app.process.pid)
    with (
        FileLock(workspace.folder / "worker.lock"),  # So that the full analysis waits.
        connect(address, additional_headers=headers, compression=None, proxy=None) as socket,
    ):
        socket.send(json.dumps({"rate": SAMPLE_RATE, "patient": "P1", "speakers": None}))
        (listener := threading.Thread(target=listen)).start()
        for number in range(MINUTES):
            for block in np.split(minute(number), 6):
                socket.send(block.tobytes())
        while not caught_up.wait(5):
            assert listener.is_alive()
            socket.send(bytes(2))  # Or the app would take the microphone for lost.
        assert max(child.memory_info().rss for child in server.children()) < 2.5e9
        socket.send("stop")
        listener.join()
        (recording,) = workspace.recordings()
    assert recording.state == "queued"
    stored = decode(workspace.folder_of(recording.id) / "1.wav")[0]
    assert (stored[59 * 60 * SAMPLE_RATE : 60 * 60 * SAMPLE_RATE] == minute(59)).all()
    mornings = [each["start"] for each in words.values() if "morning" in each.get("word", "")]
    np.testing.assert_allclose(mornings, [60 * n + 0.7 for n in SPOKEN_AT], atol=0.5)


def test_a_full_disk_is_not_blamed_on_the_connection(page, app):
    page.goto(f"{app.url}/live")
    expect(button(page, "Start recording")).to_be_enabled()
    # No file of the app's can grow beyond this, which is five seconds of sound.
    psutil.Process(app.process.pid).rlimit(resource.RLIMIT_FSIZE, (160_000, 160_000))
    button(page, "Start recording").click()
    expect(page.get_by_role("alert")).to_contain_text("free some space on the disk")
    (path,) = app.workspace.glob("recordings/*/1.wav")
    assert decode(path).shape[1] > 4 * SAMPLE_RATE
