"""A tagger's folder. Those in version_1/ are tiny untrained networks that release 0.1.0 saved,
beside the tags that it gave with them.
"""

import json
from pathlib import Path

import pytest

from clinic.core.errors import ModelError
from clinic.system.files import tagger_folder
from clinic.tagging.features import Token
from clinic.tagging.storage import load_model, save_model
from clinic.tagging.tagger import Tagger
from tests.builders import write

VERSION_1 = Path(__file__).parent / "version_1"


@pytest.mark.parametrize("kind", ["multitask", "transformer"])
def test_a_version_1_tagger_tags_as_it_did_also_once_saved_again(kind, tmp_path):
    expected = json.loads((VERSION_1 / "tags.json").read_text())
    save_model(load_model(VERSION_1 / kind), tmp_path)
    for folder in (VERSION_1 / kind, tmp_path):
        tags = Tagger.load(folder).tag([Token(*token) for token in expected["tokens"]])
        assert [f"{t.disfluency} {t.utterance} {t.pos}" for t in tags] == expected[kind]
        assert {t.probability for t in tags} == {None}


def test_a_folder_that_is_no_tagger_or_a_newer_one_is_named(tmp_path):
    with pytest.raises(ModelError, match="not a tagger"):
        Tagger.load(tmp_path)
    settings = json.loads((VERSION_1 / "multitask" / "tagger.json").read_text())
    write(tmp_path / "tagger.json", json.dumps(settings | {"format_version": 99}))
    with pytest.raises(ModelError, match="newer version"):
        Tagger.load(tmp_path)


@pytest.mark.parametrize("name", ["multitask", "transformer"])
def test_the_shipped_weights_are_small(name):
    assert (tagger_folder(name) / "weights.safetensors").stat().st_size < 40e6
