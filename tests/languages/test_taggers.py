"""Each language's own tagger finds repairs that are no exact repeats, in a file and in a stream."""

import json
import re
import tarfile

import pytest

import clinic
from clinic.languages import get_language
from clinic.pipeline.tagger_choice import choose_tagger
from tests.builders import read_csv, write
from tests.languages.test_visits import typed
from tests.languages.visits import VISITS

CORRECTIONS = {
    "de": ("Ich war am Montag, äh nein, am Dienstag beim Arzt.", "am montag"),
    "fr": ("Je suis allée à la banque, euh non, à la poste avec ma fille.", "à la banque"),
    "es": ("Fui con mi hija, eh, no, con mi hermana al mercado.", "con mi hija"),
    "pt": ("Eu fui com a minha filha, éh, não, com a minha irmã ao mercado.", "com a minha filha"),
    "zh": ("我昨天去了银行，呃，不是，去了医院看病。", "去 了 银行"),
}
FLUENT = {
    "de": "Meine Tochter kommt jeden Sonntag, und dann gehen wir zusammen in den Park.",
    "fr": "Ma fille vient tous les dimanches, et nous allons ensemble au parc.",
    "es": "Mi hija viene todos los domingos, y este año vamos juntas al parque.",
    "pt": "A minha filha vem todos os domingos, e nós vamos juntas ao parque.",
    "zh": "我女儿每个星期天都来，然后我们一起去公园散步。",
}


def analysed(folder, code, text):
    return clinic.analyze(write(folder / "a.txt", f"P: {text}"), language=code)


@pytest.mark.parametrize("code", VISITS)
def test_a_correction_is_a_substitution_in_a_file_and_in_a_stream(code, tmp_path):
    text, reparandum = CORRECTIONS[code]
    transcript = analysed(tmp_path, code, text).transcript
    (repair,) = transcript.repairs
    taken_back = [
        transcript.language.normalise(transcript.words[i].text) for i in repair.reparandum
    ]
    assert (" ".join(taken_back), repair.kind) == (reparandum, "substitution")

    stream = clinic.Tagger.load(f"multitask-{code}").stream()
    for word in transcript.words:
        stream.add(word.text)
    stream.finish()
    assert stream.tags == list(transcript.tags)


@pytest.mark.parametrize("code", VISITS)
def test_a_fluent_sentence_gets_no_repair_and_no_filler(code, tmp_path):
    (speaker,) = analysed(tmp_path, code, FLUENT[code]).speakers
    assert [speaker.measures[name] for name in ("repairs", "edit_terms")] == [0, 0]
    assert speaker.measures["surprisal_mean_bits"] is None


@pytest.mark.parametrize("asked", ["multitask", "transformer", "multitask-fr"])
def test_a_tagger_reads_its_own_language_alone(asked):
    assert choose_tagger(asked, get_language("de")) == "multitask-de"
    assert choose_tagger(asked, get_language("it")) is None


def test_each_visit_of_a_mixed_batch_gets_its_languages_tagger(tmp_path, run):
    write(tmp_path / "in" / "en.txt", "Doctor: How are you?\nPatient: I I am well, thank you.\n")
    for code in ("de", "zh"):
        write(tmp_path / "in" / f"{code}.txt", typed(VISITS[code].labelled()))
    run("analyze", tmp_path / "in", "--out", tmp_path / "out")
    rows = read_csv(tmp_path / "out" / "features.csv")
    assert all(int(row["repairs"]) >= 1 for row in rows if row["role"] == "patient")
    taggers = {row["language"]: row["tagger"].split()[0] for row in rows}
    assert taggers == {"en": "multitask", "de": "multitask-de", "zh": "multitask-zh"}


@pytest.mark.parametrize("code", ["de", "fr", "zh"])
def test_on_real_conversations_it_finds_more_than_exact_repeats(data, code, run):
    duel = data / "languages" / "duel.tar.xz"
    printed = run("evaluate", "tagger", duel, "--language", code, "--split", "heldout", "--json")
    scores = json.loads(printed.out)
    assert scores["gold"]["F_rm"] > scores["rules"]["F_rm"] + 0.1
    assert scores["gold"]["r_per_word"] > 0.85


def test_duels_owners_train_on_it_and_are_not_scored_on_those_pairs(data, run, tmp_path):
    with tarfile.open(data / "languages" / "duel.tar.xz") as archive:
        pairs = [each for each in archive if re.search(r"/de/.*r[137]\.TextGrid", each.name)]
        archive.extractall(tmp_path / "duel", pairs, filter="data")
    out = tmp_path / "own"
    trained = run("train", tmp_path / "duel", "--language", "de", "--epochs", 1, "--out", out)
    assert "training on pairs [3, 7], and tuning on [1]" in trained.out
    assert choose_tagger(out, get_language("de")) == out
    refused = run("evaluate", "tagger", tmp_path / "duel", "--tagger", out, status=1)
    assert "trained or tuned on all its pairs" in refused.err
