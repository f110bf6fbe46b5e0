import pytest

import clinic
from clinic.report.page import report
from clinic.report.summary import cautions
from tests.builders import TURNS, typed, word_table, write


def test_markup_stays_text(tmp_path):
    markup = "</script><img/src=x>"
    path = word_table(tmp_path / "<b>.csv", [*TURNS, (markup, f"uh a{markup} yes")])
    page = report(clinic.analyze(path), "plotly.min.js").decode()
    assert "<img" not in page
    assert "<b>" not in page
    assert "a&lt;/script&gt;&lt;img/src=x&gt;" in page
    assert "not a diagnosis" in page


def test_a_high_rate_is_named_even_where_the_screen_is_typical(tmp_path):
    text = "P: uh we went to the old market and uh bought some fish uh for our dinner last night\n"
    page = report(clinic.analyze(write(tmp_path / "a.txt", text * 8)), "plotly.min.js").decode()
    assert "Disfluency screen: typical" in page
    assert "(their sensitivity) is unknown" in page
    assert "half of" not in page
    assert "filled pauses are in its top 5%" in page


@pytest.mark.parametrize(
    ("text", "caution"),
    [
        (typed(), "pauses and speech rate were not measured"),
        (typed(TURNS * 4), "rest on only 116 words"),
    ],
    ids=["untimed", "short"],
)
def test_what_makes_a_result_unreliable_is_said(tmp_path, text, caution):
    assert caution in " ".join(cautions(clinic.analyze(write(tmp_path / "a.txt", text))))
