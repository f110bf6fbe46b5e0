"""The first analysis on a machine, against a stand-in for the model hub on loopback."""

import hashlib
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from clinic.hub import REVISIONS
from clinic.speech.weights import locate
from tests.builders import read_csv
from tests.speech.sound import cut, save

REPOSITORY = "openai/whisper-tiny.en"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append((self.path, str(self.headers)))
        _, _, model, _, revision, name = self.path.split("/")
        content = (locate(model.removeprefix("whisper-")) / name).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", revision)
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        """Says nothing."""


@pytest.fixture
def analyse(tmp_path):
    recording = save(tmp_path / "mrs-secret.wav", cut(0, 3))

    def command(port, out, **settings):
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_CACHE": str(tmp_path / "cache")}
        arguments = ["analyze", recording, "--asr-model", "tiny.en", "--out", tmp_path / out]
        return subprocess.run(
            [sys.executable, "-m", "clinic", *arguments],
            env=os.environ | hub | {"NO_PROXY": "127.0.0.1"} | settings,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return command


def test_the_model_is_fetched_once_at_its_revision(analyse, tmp_path):
    for model in ("tiny.en", "base"):  # The second names a language.
        locate(model)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        first = analyse(server.server_port, "first")
        asked = list(server.asked)
        second = analyse(server.server_port, "second")
        server.shutdown()
    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    assert "Downloading Whisper tiny.en" in first.stderr
    assert int(read_csv(tmp_path / "first" / "features.csv")[0]["words"]) == 7
    folders = {path.rpartition("/")[0] for path, _ in asked}
    assert folders <= {f"/{name}/resolve/{revision}" for name, revision in REVISIONS.items()}
    assert "secret" not in str(asked)
    assert server.asked == asked


def test_a_hub_that_never_answers_ends_in_a_message(analyse):
    with socket.create_server(("127.0.0.1", 0), backlog=50) as silent:
        ended = analyse(silent.getsockname()[1], "out", HF_HUB_ETAG_TIMEOUT="1")
    assert ended.returncode == 1
    assert f"can't fetch the model {REPOSITORY}" in ended.stderr
    assert "timed out" in ended.stderr
    assert "Traceback" not in ended.stderr
