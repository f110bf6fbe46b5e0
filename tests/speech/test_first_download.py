"""The first analysis on a machine, against a stand-in for the model hub on loopback."""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from clinic.core.errors import ModelError
from clinic.speech.recognisers.weights import locate
from clinic.speech.speakers.voices import fetch_encoder
from clinic.system.hub import FOLDER_VARIABLE, REVISIONS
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


class HubWithBlockedStorage(Hub):
    """Answers, but keeps its files on another host, as the real one does."""

    def do_HEAD(self):
        self.send_response(302)
        self.send_header("Location", f"http://localhost:{self.server.storage}/file?signature=long")
        self.send_header("X-Linked-ETag", "0" * 64)
        self.send_header("X-Linked-Size", "1")
        self.send_header("X-Repo-Commit", REVISIONS[REPOSITORY])
        self.end_headers()


class Firewall(Hub):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_error(403)


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def analyse(tmp_path):
    recording = save(tmp_path / "mrs-secret.wav", cut(0, 3))

    def command(port, out, **settings):
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_CACHE": str(tmp_path / "cache")}
        arguments = ["analyze", recording, "--asr-model", "tiny.en", "--out", tmp_path / out]
        return subprocess.run(
            [sys.executable, "-m", "clinic", *arguments],
            env=os.environ | hub | {"NO_PROXY": "127.0.0.1,localhost"} | settings,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return command


def test_the_model_is_fetched_once_at_its_revision(analyse, tmp_path):
    for model in ("tiny.en", "base"):  # The second names a language.
        locate(model)
    with serving(Hub) as server:
        first = analyse(server.server_port, "first")
        asked = list(server.asked)
        second = analyse(server.server_port, "second")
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
    assert f"can't fetch the model {REPOSITORY} from 127.0.0.1" in ended.stderr
    assert "timed out" in ended.stderr
    assert "Traceback" not in ended.stderr


def test_a_blocked_storage_host_is_named_after_one_try(analyse):
    with serving(HubWithBlockedStorage) as hub, serving(Firewall) as firewall:
        hub.storage = firewall.server_port
        ended = analyse(hub.server_port, "out")
    assert (ended.returncode, len(firewall.asked)) == (1, 1)
    assert f"can't fetch the model {REPOSITORY} from localhost" in ended.stderr
    assert "403" in ended.stderr
    assert "signature" not in ended.stderr


def test_a_shared_folder_can_be_copied_to_an_offline_machine(analyse, tmp_path):
    for model in ("tiny.en", "base"):
        locate(model)
    filled, copied = tmp_path / "filled", tmp_path / "copied"
    filled.mkdir()
    shutil.copy(fetch_encoder(), filled)
    with serving(Hub) as server:
        assert (
            analyse(server.server_port, "first", **{FOLDER_VARIABLE: str(filled)}).returncode == 0
        )
    assert not any(path.is_symlink() for path in filled.rglob("*"))
    filled.rename(copied)
    with serving(Firewall) as firewall:
        offline = analyse(firewall.server_port, "second", **{FOLDER_VARIABLE: str(copied)})
    assert (offline.returncode, firewall.asked) == (0, []), offline.stderr
    assert not (tmp_path / "cache").exists()


def test_a_shared_folder_that_lacks_a_model_and_cannot_be_written_says_so(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "file" / "models"))
    for fetch in (fetch_encoder, lambda: locate("tiny.en")):
        with pytest.raises(ModelError, match="an administrator can fill that folder"):
            fetch()


def test_pips_own_error_is_shown(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        port = closed.getsockname()[1]
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{port}/simple")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(ModelError, match=r"voice encoder.*pip said: .*refused"):
        fetch_encoder()
