"""Real training, on a tiny synthetic corpus in Switchboard's layout."""

import json
import random
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from praatio import textgrid

from clinic.core.errors import InputError
from clinic.system.hub import load_pretrained
from clinic.tagging.features import Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import Architecture
from clinic.tagging.scheme import Part
from clinic.tagging.storage import load_model, save_model
from clinic.tagging.tagger import Tagger
from clinic.training.corpora import answers
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.corpora.labels import LabelledSide
from clinic.training.evaluation.tagger import score_sides
from clinic.training.lessons import PART
from clinic.training.losses import crf_loss
from clinic.training.mixture import Corpus, load_switchboard
from clinic.training.pretrained import build_untrained_model, load_pretrained_network
from clinic.training.teacher.network import TeacherShape
from clinic.training.teacher.reader import Teacher
from clinic.training.teacher.teaching import add_lessons, open_teacher
from clinic.training.teacher.training import TeacherSettings, train_teacher
from clinic.training.trainer import TRANSFORMER, TrainingSettings, train
from tests.builders import write, write_csv

SMALL = TrainingSettings(
    Architecture(embedding_size=16, hidden_size=32, draft_size=32, vector_size=0),
    epochs=3,
    splices=False,
)


def sentence(chance):
    """Each word with its POS, its SwDA markup and its benchmark tags."""
    who, noun = chance.choice(["we", "they"]), chance.choice(["dog", "car", "house"])
    words = [(who, "PRP", who, "<f/><tc/>"), ("saw", "VBD", "saw", "<f/><cc/>")]
    if chance.random() < 0.3:
        words.append(("uh", "UH", "{F uh }", "<e/><cc/>"))
    if chance.random() < 0.5:
        words.append(("the", "DT", "[ the +", '<rms id="3"/><cc/>'))
        words.append(("the", "DT", "the ]", '<rps id="3"/><rpnrep id="3"/><cc/>'))
    else:
        words.append(("the", "DT", "the", "<f/><cc/>"))
    return [*words, (noun, "NN", f"{noun} /", "<f/><ct/>")]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("corpus"), random.Random(0)
    for number in (2001, 2002, 4001):
        rows = [("caller", "text", "pos")]
        for caller in "AB":
            said = [sentence(chance) for _ in range(1500 if number == 2001 else 20)]
            rows += [
                (caller, " ".join(w[2] for w in s), " ".join(f"{w[0]}/{w[1]}" for w in s))
                for s in said
            ]
            lines = (
                f"x\t1\t{n / 4}\t{n / 4 + 0.2}\t\t{word[0]}\t{word[0]}\n"
                for n, word in enumerate(word for each in said for word in each)
            )
            write(folder / f"sw{number}{caller}-ms98-a-penn.text", "".join(lines))
        write_csv(folder / f"sw_0001_{number}.utt.csv", rows)
    gold = ""
    for side in "AB":
        words = [word for _ in range(20) for word in sentence(chance)]
        gold += f"Speaker: 4519{side}\n" + "".join(
            f"0\t{n / 4}\t{n / 4 + 0.2}\t{w[0]}\t{w[1]}\t{w[3]}\n" for n, w in enumerate(words)
        )
    write(folder / "swbd_disf_heldout_data_timings.csv", gold)
    write(folder / "swbd_disf_heldout_partial_data_timings.csv", gold)
    write(folder / "swbd_disf_heldout_ASR_good_ranges.text", "4519\n")
    updates = "File: 4519A\nTime: 1\nwe\t0\t0.2\nso\t0.25\t0.45\nTime: 2\nsaw\t0.25\t0.45\n"
    write(folder / "SWDisfHeldout_increco.text", updates)
    return folder


@pytest.fixture(scope="module")
def sides(corpus):
    return [load_switchboard(corpus)], Benchmark.read(corpus, "heldout").sides


def test_only_training_conversations_are_read_with_their_times(sides):
    versions = sides[0][0].sides
    assert [each[0].name for each in versions] == ["2001A", "2001B", "2002A", "2002B"]
    assert versions[0][0].tokens[1][:3] == ("saw", 0.25, 0.45)


def test_it_learns_all_the_tasks(sides, tmp_path):
    train(*sides, replace(SMALL, epochs=8, learning_rate=0.03), tmp_path)
    figures = score_sides(Tagger.load(tmp_path), sides[1])
    assert min(figures[name] for name in ("F_rpS", "F_e", "F_uttSeg", "F_rm", "POS")) > 0.95


def test_a_resumed_run_equals_an_unbroken_one(sides, tmp_path):
    def interrupt(line):
        raise KeyboardInterrupt

    settings = replace(SMALL, epochs=2, splices=True)
    train_spliced = partial(train, *sides, answers=answers.read_answers("train"))
    train_spliced(settings, tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        train_spliced(settings, tmp_path / "resumed", interrupt)
    with pytest.raises(InputError, match="other settings"):
        train_spliced(replace(settings, seed=2), tmp_path / "resumed")
    train_spliced(settings, tmp_path / "resumed")
    first, second = (tmp_path / run / "weights.safetensors" for run in ("unbroken", "resumed"))
    assert first.read_bytes() == second.read_bytes()


def test_it_stops_when_development_stalls(sides, tmp_path):
    lines = []
    train(*sides, replace(SMALL, epochs=9, patience=1, learning_rate=0), tmp_path, lines.append)
    assert len(lines) == 2


@pytest.mark.parametrize(
    "options",
    ["--loss uncertainty", "--cell elman --no-timings --tasks utterance", "--tasks disfluency"],
)
def test_each_variant_of_the_paper_trains_and_is_scored(corpus, run, tmp_path, options):
    run("train", corpus, "--out", tmp_path, "--paper", "--epochs", 1, *options.split())
    scoring = ("evaluate", "tagger", corpus, "--split", "heldout", "--json", "--tagger", tmp_path)
    figures = json.loads(run(*scoring).out)
    assert figures["gold"]["F_e"] > 0.3
    assert ("perplexity" in figures["gold"]) == ("--tasks" not in options)
    assert {"by_class", "incremental", "watson", "answers", "numbers"} < figures.keys()


@pytest.fixture
def as_installed(monkeypatch, tmp_path):
    """Hide the checkout's synthetic answers, as a wheel does, and return their folder."""
    folder = answers.IN_CHECKOUT
    monkeypatch.setattr(answers, "IN_CHECKOUT", tmp_path / "absent")
    return folder


def test_a_wheel_trains_without_synthetic_answers_and_says_so(
    corpus, sides, run, tmp_path, as_installed
):
    train(*sides, replace(SMALL, epochs=1), tmp_path / "first")
    command = ("train", corpus, "--from", tmp_path / "first", "--out", tmp_path / "second")
    assert "holds no synthetic answers" in run(*command, "--synthetic", tmp_path, status=1).err
    assert "--synthetic" in run(*command, "--epochs", 1).err
    record = load_model(tmp_path / "second").training
    assert (list(record["words"]), record["splices"]) == (["Switchboard"], False)


def test_a_wheel_scores_synthetic_answers_only_when_given_them(corpus, run, as_installed):
    command = ("evaluate", "tagger", corpus, "--split", "heldout", "--json")
    without = run(*command)
    assert "--synthetic" in without.err
    assert "answers" not in json.loads(without.out)
    assert "--synthetic" in run(*command, "--only", "answers", status=1).err
    given = run(*command, "--only", "answers", "--synthetic", as_installed)
    assert json.loads(given.out)["answers"]["found"] > 0.9


def test_the_transformer_starts_as_the_pretrained_encoder():
    shape = TRANSFORMER.architecture
    network, words = load_pretrained_network(shape, ["<unknown>", "the"], 2)
    bert, tokeniser = load_pretrained(shape.pretrained, "AutoModel")
    text = "the doctor saw my knee"
    model = TaggerModel(network, words, ["NN", "VB"])
    features = model.featurise([Token(word) for word in text.split()])
    states = []
    network.layers[-1].register_forward_hook(lambda *call: states.append(call[2]))
    network(*(torch.from_numpy(array)[None] for array in features[:3]))
    expected = bert(**tokeniser(text, return_tensors="pt")).last_hidden_state
    torch.testing.assert_close(states[0], expected, atol=1e-4, rtol=0)


def test_a_transformer_learns_through_the_same_trainer(sides, tmp_path):
    (corpus,) = sides[0]
    short = [
        [LabelledSide.of(side.name, side.tokens[:2500], side.tags[:2500]) for side in versions]
        for versions in corpus.sides
    ]
    shape = replace(TRANSFORMER.architecture, layers=1)
    settings = replace(TRANSFORMER, architecture=shape, epochs=2, learning_rate=0.03)
    settings = replace(settings, splices=False, prophecies=64)
    train([replace(corpus, sides=short)], sides[1], settings, tmp_path)
    figures = score_sides(Tagger.load(tmp_path), sides[1])
    assert min(figures[name] for name in ("F_rpS", "F_e", "F_uttSeg", "F_rm", "POS")) > 0.9


def test_a_new_network_knows_words_that_it_was_never_trained_on(sides):
    model = build_untrained_model(Architecture(), [sides[0][0].sides[2][0]])
    lion, tiger, chair = model.network.vectors[
        [model.featurise.number(word) for word in ("lion", "tiger", "chair")]
    ]
    assert lion @ tiger > 2 * lion @ chair > 0


def in_short_sides(side, words):
    """Cut a side's first utterances into twenty sides of about so many words."""
    starts = [n for n, tag in enumerate(side.tags) if tag.starts_utterance][:: words // 5][:21]
    return [LabelledSide.of("cut", side.tokens[a:b], side.tags[a:b]) for a, b in pairwise(starts)]


@pytest.fixture(scope="module")
def teacher_folder(sides, tmp_path_factory):
    """A small teacher, whose training was cut short once."""

    def interrupt(line):
        raise KeyboardInterrupt

    folder = tmp_path_factory.mktemp("teacher")
    corpora = [Corpus("Short", [[side] for side in in_short_sides(sides[0][0].sides[0][0], 100)])]
    shape = TeacherShape(TRANSFORMER.architecture.pretrained, layers=2, frozen_layers=1)
    settings, lines = TeacherSettings(shape, epochs=4, learning_rate=1e-3), []
    with pytest.raises(KeyboardInterrupt):
        train_teacher(corpora, settings, folder, interrupt)
    train_teacher(corpora, settings, folder, lines.append)
    assert (lines[0], len(lines)) == ("resuming after round 1", 40)
    return folder


@pytest.mark.slow
def test_a_teacher_learns_and_is_scored_like_a_tagger(corpus, teacher_folder, run):
    scoring = ("evaluate", "tagger", corpus, "--split", "heldout", "--json", "--only", "gold")
    figures = json.loads(run(*scoring, "--tagger", teacher_folder).out)["gold"]
    assert min(figures[name] for name in ("F_rpS", "F_e", "F_uttSeg", "F_rm")) > 0.9, figures


@pytest.mark.slow
def test_each_word_gets_its_own_lesson_except_near_a_fragment(teacher_folder):
    said = ("we saw uh the antidisestablishmentarian dog " * 60).split()
    versions = [
        LabelledSide.without_labels("", list(map(Token, words)))
        for words in ([*said[:30], "ho-", *said[30:]], said)
    ]
    (taught,) = add_lessons(Corpus("Long", [versions]), Teacher(teacher_folder)).sides
    with_fragment, without = (side.lessons for side in taught)
    assert list(without[:, PART].argmax(1) == Part.EDIT) == [word == "uh" for word in said]
    assert np.flatnonzero(np.isnan(with_fragment[:, 0])).tolist() == list(range(26, 38))
    np.testing.assert_array_equal(with_fragment[38:], without[37:])


@pytest.mark.parametrize("name", ["multitask", "transformer"])
def test_a_tagger_in_the_teachers_place_gives_each_word_its_own_lesson(name):
    # Each sentence has seven words. They differ, or a whole one might be taken for a repeat.
    sentences = (
        "Then we saw, uh, the the dog. "
        "My wife made, um, a a cake. "
        "Later I lost, uh, my my keys. "
        "Our son took, um, his his car. "
    )
    streams = [(sentences * 10).split(), "It was, um, asleep.".split()]
    taught = open_teacher(name).teach([list(map(Token, words)) for words in streams])
    for words, lessons in zip(streams, taught, strict=True):
        parts = lessons[:, PART].argmax(1)
        assert list(parts == Part.EDIT) == [word in ("uh,", "um,") for word in words]
    assert (taught[0][4::7, PART].argmax(1) == Part.FLUENT).all()
    assert (taught[0][5::7, PART].argmax(1) == Part.ONSET_END).all()


def test_a_tagger_that_never_learnt_utterances_cannot_teach(sides, corpus, run, tmp_path):
    shape = replace(SMALL.architecture, tasks=("disfluency",))
    save_model(build_untrained_model(shape, sides[1]), tmp_path)
    refusal = run("train", corpus, "--out", tmp_path / "out", "--teacher", tmp_path, status=1)
    assert "can't teach" in refusal.err


@pytest.mark.slow
def test_a_tagger_learns_repairs_from_lessons_alone(sides, teacher_folder, tmp_path):
    (corpus,) = sides[0]
    unlabelled = [[LabelledSide.without_labels("", each[0].tokens)] for each in corpus.sides]
    taught = add_lessons(Corpus("Unlabelled", unlabelled), Teacher(teacher_folder))
    tasks = replace(SMALL.architecture, tasks=("disfluency", "utterance"))
    torch.manual_seed(0)
    start = build_untrained_model(tasks, [each[0] for each in corpus.sides])
    settings = replace(SMALL, architecture=tasks, epochs=9, learning_rate=0.03)
    figures = score_sides(
        Tagger(train([taught], sides[1], settings, tmp_path, start=start)), sides[1]
    )
    assert min(figures[name] for name in ("F_rpS", "F_e", "F_uttSeg", "F_rm")) > 0.9, figures


@pytest.mark.slow
def test_a_tagger_is_trained_further_with_a_teacher(corpus, sides, teacher_folder, run, tmp_path):
    grid = textgrid.Textgrid(0, 9)
    grid.addTier(textgrid.IntervalTier("Patient", [(1, 5, "Um, I, I <UNIN/> fell over.")], 0, 9))
    for day in range(1, 5):  # Some are kept out of training.
        path = tmp_path / f"day{day}_a_patient.TextGrid"
        grid.save(str(path), "long_textgrid", includeBlankSpaces=True)

    first = train(*sides, replace(SMALL, epochs=1), tmp_path / "first")
    options = ("--from", tmp_path / "first", "--teacher", teacher_folder, "--primock", tmp_path)
    run("train", corpus, "--out", tmp_path / "second", "--epochs", 1, *options)
    second = load_model(tmp_path / "second")
    assert second.vocabulary == first.vocabulary
    assert second.training["started_from"] == first.training
    assert second.training["words"]["PriMock57"] == 10
    assert second.training["teacher"]["shape"]["layers"] == 2
    assert not second.network.words.weight.equal(first.network.words.weight)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--tagger=transformer --paper", "are for the multitask tagger"),
        ("--from=multitask --paper", "keeps that tagger's network"),
        ("--primock=somewhere", "so they need --teacher"),
        ("--teacher=nowhere", "nowhere"),
        ("--tagger=teacher --paper", "a teacher takes only"),
        ("--encoder=bert", "goes with --tagger teacher"),
    ],
)
def test_options_that_do_not_go_together_are_refused(corpus, run, tmp_path, options, message):
    assert message in run("train", corpus, "--out", tmp_path, *options.split(), status=1).err


def test_the_crf_loss_equals_a_sum_over_every_path():
    torch.manual_seed(0)
    emissions, transitions = torch.randn(6, 3), torch.randn(3, 3)
    accepted = [(0,), (2,), (0, 2), (1,), (0, 1, 2), (1,)]

    def score(path):
        return emissions[range(6), path].sum() + transitions[path[:-1], path[1:]].sum()

    every = torch.stack([score(path) for path in product(range(3), repeat=6)])
    true = torch.stack([score(path) for path in product(*accepted)])
    mask = torch.tensor([[[tag in tags for tag in range(3)] for tags in accepted]])
    loss = crf_loss(emissions[None], transitions, mask)
    torch.testing.assert_close(loss, (every.logsumexp(0) - true.logsumexp(0)) / 6)
