"""A German and a Mandarin transcript are read, corrected and exported."""

import pytest
from playwright.sync_api import expect

from tests.builders import read_csv, write
from tests.languages.test_visits import typed
from tests.languages.visits import VISITS
from tests.ui.driver import button, choose, download, open_result, settle, upload

CORRECTIONS = {
    "de": ("Sommer,", "Frühling,", "glaube", "Frühling"),
    "zh": ("夏天", "去年春天", "那个", "去年 春天"),
}


@pytest.mark.parametrize("code", CORRECTIONS)
def test_a_transcript_is_read_corrected_and_exported(page, app, tmp_path, code):
    heard, said, filler, in_chat = CORRECTIONS[code]
    page.goto(app.url)
    upload(page, write(tmp_path / "访谈 Müller.txt", typed(VISITS[code].labelled())))
    open_result(page)
    words = page.locator(".word")
    words.get_by_text(heard, exact=True).click()
    page.get_by_label("Words as spoken").fill(said)
    button(page, "Fix words").click()
    expect(words.get_by_text(heard, exact=True)).to_have_count(0)
    settle(page)
    words.get_by_text(filler, exact=True).click()
    button(page, "Filler").click()
    expect(page.locator(".word.edit")).to_have_count(3)
    settle(page)
    page.screenshot(path=tmp_path / "review.png")

    patient = read_csv(download(page, "Measures per speaker (CSV)"))[1]
    assert (patient["recording"], patient["speaker"]) == ("访谈 Müller", VISITS[code].patient)
    # Marked by a person, 那个 is a filled pause. "Glaube" can only be an aside.
    assert (patient["language"], patient["filled_pauses"]) == (code, "3" if code == "zh" else "2")
    chat = download(page, "CHAT, for CLAN").read_text("utf-8")
    assert in_chat in chat
    assert f"&-{filler}" in chat


def test_an_unsure_language_is_asked_for(page, app, tmp_path):
    turns = [*VISITS["de"].labelled(), *VISITS["fr"].labelled("Ärztin", "Patient")]
    page.goto(app.url)
    upload(page, write(tmp_path / "mixed.txt", typed(turns)))
    open_result(page)
    expect(page.get_by_text("Which language is spoken?").first).to_be_visible()
    page.screenshot(path=tmp_path / "question.png")
    choose(page, "Language", "German")
    page.get_by_role("button", name="language").click()
    expect(button(page, "Analyse")).to_be_visible()
    expect(button(page, "Cancel")).to_have_count(0)
    open_result(page)
    expect(page.get_by_text("Which language is spoken?")).to_have_count(0)
    assert read_csv(download(page, "Measures per speaker (CSV)"))[1]["language"] == "de"
