"""Other machines' conditions, stood in for on this one."""

import socket
import subprocess
import sys
from pathlib import PureWindowsPath

import platformdirs.windows
import pytest
import torch
from huggingface_hub import constants
from huggingface_hub.utils import build_hf_headers

from clinic.core.errors import ModelError
from clinic.speech.activity import Track
from clinic.speech.recognisers.precision import Precision, has_usable_gpu
from clinic.speech.recognisers.recogniser import recognise
from clinic.speech.recognisers.weights import locate
from clinic.speech.recognisers.whisper import language
from clinic.speech.recognisers.whisper.engine import Engine
from clinic.speech.recognisers.whisper.recogniser import WhisperRecogniser
from clinic.speech.recognisers.whisper.weights import Weights
from clinic.speech.silero import speech_probabilities
from clinic.speech.speakers import voices
from clinic.system.hub import REVISIONS, fetch
from tests.speech.sound import cut


def test_apple_silicon_recognises_without_the_int8_kernels(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"architecture": "arm64"})
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    monkeypatch.setattr(torch.ops, "onednn", None, raising=False)
    words = recognise(Track.of(cut(0, 3)), WhisperRecogniser(Engine(Weights.load(locate("base")))))
    assert words[-1].text == "today?"


def test_our_silero_is_the_packages_own():
    threads = torch.get_num_threads()
    from silero_vad import load_silero_vad

    torch.set_num_threads(threads)  # That import leaves one.
    sound = torch.from_numpy((cut(0, 9.01) / 32768).astype("f4"))
    theirs = load_silero_vad().audio_forward(sound[None], 16000)[0]
    assert speech_probabilities(sound) == pytest.approx(theirs, abs=1e-4)


def test_a_gpu_without_kernels_is_passed_over(monkeypatch, request):
    def fail():
        raise RuntimeError("no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "_lazy_init", fail)
    has_usable_gpu.cache_clear()
    request.addfinalizer(has_usable_gpu.cache_clear)
    assert Precision.fastest().device == "cpu"


def test_a_multilingual_model_alone_refuses_no_english(monkeypatch):
    monkeypatch.setattr(Engine, "languages", lambda self, window: {"en": 0.01, "cy": 0.99})
    monkeypatch.setattr(language, "ENGLISH_JUDGE", "base.en")
    engine = Engine(Weights.load(locate("base")))
    assert recognise(Track.of(cut(0, 4)), WhisperRecogniser(engine))


def test_on_windows_the_cache_is_outside_the_workspace(monkeypatch):
    monkeypatch.setattr(platformdirs, "PlatformDirs", platformdirs.windows.Windows)
    monkeypatch.setattr(platformdirs.windows, "get_win_folder", lambda name: "Local")
    workspace = PureWindowsPath(platformdirs.user_data_path("clinic", appauthor=False))
    assert workspace == PureWindowsPath("Local/clinic")
    assert not PureWindowsPath(voices.cache_folder()).is_relative_to(workspace)


def test_taken_standard_input_leaves_the_usual_descriptor_free():
    program = (
        "import os; from clinic.system.files import take_standard_input; "
        "pipe = take_standard_input(); "
        "print(os.read(0, 9), pipe.read(9))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=b"sound", capture_output=True, check=True
    )
    assert done.stdout.split() == [b"b''", b"b'sound'"]


def test_a_failed_download_names_its_cause_and_sent_no_telemetry(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Connection refused"):
            fetch(
                "none/such", ("config.json",), endpoint=f"http://127.0.0.1:{deaf.getsockname()[1]}"
            )
    assert "torch" not in build_hf_headers(token=False)["user-agent"]


def test_a_newer_upload_does_not_replace_a_pinned_model(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    cache = tmp_path / "models--openai--whisper-small.en"
    pinned, newer = REVISIONS["openai/whisper-small.en"], "f" * 40
    for revision in (pinned, newer):
        (cache / "snapshots" / revision).mkdir(parents=True)
        (cache / "snapshots" / revision / "config.json").write_text("{}")
    (cache / "refs").mkdir()
    (cache / "refs" / "main").write_text(newer)
    assert fetch("openai/whisper-small.en", ("config.json",)).name == pinned
