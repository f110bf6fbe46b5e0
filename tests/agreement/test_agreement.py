from collections import Counter

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

import clinic
from clinic.agreement.codings import compare
from clinic.agreement.statistics import cohens_kappa, concordance
from clinic.pipeline.corrections.editor import Editor
from tests.builders import TURNS, read_csv, typed, write


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_kappa_is_scikit_learns(pairs):
    found = cohens_kappa(Counter(pairs)).kappa
    if len({code for pair in pairs for code in pair}) == 1:
        assert found is None
    else:
        assert found == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


@pytest.mark.parametrize("seed", range(8))
def test_the_icc_and_its_interval_are_pingouins(seed):
    random, people = np.random.default_rng(seed), 5 + 6 * seed
    pairs = random.normal(size=(people, 1)) + random.normal((0, seed / 4), 0.6, (people, 2))
    long = pd.DataFrame(pairs).reset_index().melt("index")
    theirs = pingouin.intraclass_corr(long, "index", "variable", "value").iloc[1]
    assert theirs["Type"] in ("ICC2", "ICC(A,1)")
    found = concordance(pairs)
    assert found.icc == pytest.approx(theirs["ICC"])
    assert [found.icc_low, found.icc_high] == pytest.approx(theirs.iloc[-1], abs=0.006)


def test_even_or_identical_values_give_no_nonsense():
    assert concordance(np.ones((5, 2))).icc is None
    assert concordance(np.repeat(np.arange(5.0)[:, None], 2, axis=1)).icc == 1
    assert concordance(np.array([[1.0, 3.0]]))[3:7] == (2, None, None, None)


def test_a_correction_is_a_disagreement_whatever_the_speakers_are_called(tmp_path):
    machine = clinic.analyze(write(tmp_path / "a.txt", typed()))
    corrected = Editor(Editor(machine).reject([8])).rename("Patient", "Ann")
    corrected = Editor(corrected).rewrite([0], "So, how")
    found = compare([(machine, corrected)])
    differences = [(each.word, each.about, each.a, each.b) for each in found.disagreements]
    assert ("So,", "word", "", "so") in differences
    assert ("Um,", "edit_term", "yes", "no") in differences
    assert (found.kappas["role"].kappa, found.kappas["repair_onset"].kappa) == (1, 1)
    assert found.measures["patient", "filled_pauses"].bias == -1


def test_the_command_pairs_recordings_by_name_and_says_what_it_could_not(tmp_path, run):
    other = [("Doctor", "Any trouble swallowing?"), ("Patient", "Never, my throat feels fine.")]
    for n in range(4):
        turns = TURNS * (n + 1)
        write(tmp_path / "one" / f"v{n}.txt", typed(turns))
        write(tmp_path / "two" / f"V{n}.txt", typed(turns if n else other).replace("Um, ", "=Hm "))
    write(tmp_path / "one" / "extra.txt", typed(other))
    for name in ("one", "two"):
        run("analyze", tmp_path / name, "--out", tmp_path / f"{name}-results")
    folders = tmp_path / "one-results", tmp_path / "two-results"
    printed = run("compare", *folders, "--out", tmp_path / "out")
    assert "extra: only A has it" in printed.err
    assert "v0: the two have too few words in common" in printed.err
    assert printed.out.startswith("3 compared")
    measures = {(r["measure"], r["role"]): r for r in read_csv(tmp_path / "out" / "measures.csv")}
    assert float(measures["ums", "patient"]["bias"]) == -3
    assert sum(r["about"] == "word" for r in read_csv(tmp_path / "out" / "disagreements.csv")) == 9
    assert "kappa" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "holds other results" in run("compare", *folders, "--out", folders[0], status=1).err
