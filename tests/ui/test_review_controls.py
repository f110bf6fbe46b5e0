"""Review's keys, its timeline, and the actions beside the selection."""

from dataclasses import replace
from itertools import pairwise

from playwright.sync_api import expect

import clinic
from clinic.workspace.importing import import_analysis
from tests.builders import TURNS, word_table
from tests.ui.driver import button, correct, fix, word

NEAR_PIXELS = 12


def test_the_sound_follows_the_keys_whatever_started_it(review, sample):
    page, audio, selected = review, review.locator("audio"), review.locator(".selected")
    texts = [each.text for each in sample.transcript.words]
    assert page.get_by_role("slider").bounding_box()["width"] > 0.75 * page.viewport_size["width"]
    page.wait_for_function("() => clinicSound.audio.duration")
    assert page.locator(".wave path").evaluate("path => path.getBBox().height") > 0

    for start in (
        lambda: page.keyboard.press("n"),
        lambda: page.keyboard.press("u"),
        button(page, "Next disfluency").click,
        button(page, "Least certain").click,
    ):
        page.get_by_role("tab", name="Summary").click()  # It has its own use for these keys.
        start()
        expect(audio).to_have_js_property("paused", False)
        page.keyboard.press(" ")
        expect(audio).to_have_js_property("paused", True)
        last = selected.last.evaluate("word => word.piece.position")
        page.keyboard.press("ArrowRight")
        expect(selected).to_have_text([texts[last + 1]])
        page.keyboard.press("Shift+ArrowLeft")
        expect(selected).to_have_text(texts[last : last + 2])
        page.keyboard.press(" ")
        expect(audio).to_have_js_property("paused", True)

    # Space doesn't press again what the mouse has pressed, but does press what Tab has reached.
    keys, listed = button(page, "Keys"), page.locator("#keys")
    keys.click()
    page.keyboard.press(" ")
    expect(audio).to_have_js_property("paused", False)
    expect(listed).to_be_visible()
    for key in ("Tab", "Shift+Tab", " "):
        page.keyboard.press(key)
    expect(audio).to_have_js_property("paused", True)
    page.keyboard.press(" ")
    expect(listed).to_be_hidden()

    # The speed box keeps the focus, and must not keep the keys.
    speed = page.get_by_label("Playback speed")
    speed.focus()
    speed.select_option("1.5")
    page.keyboard.press("n")
    expect(audio).to_have_js_property("paused", False)
    expect(audio).to_have_js_property("playbackRate", 1.5)


def test_the_actions_fit_the_selection_and_close_tasks_do_not_overprint(
    workspace, tmp_path, page, app
):
    analysis = clinic.analyze(word_table(tmp_path / "visit.csv", TURNS * 3))
    names = {n: f"A stretch with a long name, number {n // 3}" for n in range(60, 72)}
    import_analysis(
        workspace, replace(analysis, version=replace(analysis.version, stretch_names=names))
    )
    page.goto(f"{app.url}/review")
    toolbar = page.get_by_role("group", name="Correct the selected words")
    actions = toolbar.get_by_role("button")

    page.locator(".word.reparandum").first.click()
    expect(actions).to_have_text(["Accept", "Reject", "Fix words", "More"])
    page.locator(".who").first.click()
    expect(actions).to_have_text(["Leave out", "Fix words", "More"])
    expect(toolbar.get_by_label("Move to speaker")).to_be_visible()
    page.locator(".turn").nth(4).click(position={"x": 600, "y": 20})  # Beyond its last word.
    expect(toolbar).to_be_hidden()

    word(page, "sleep").click()
    expect(actions.first).to_have_text("Filler")
    box, chosen = toolbar.bounding_box(), word(page, "sleep").bounding_box()
    assert 0 <= chosen["y"] - box["y"] - box["height"] < NEAR_PIXELS
    assert box["x"] <= chosen["x"] <= box["x"] + box["width"]
    fix(page, "xxx")
    word(page, "xxx").click()
    expect(actions).to_have_text(["Fix words", "More"])
    page.keyboard.press("Enter")
    expect(toolbar.get_by_label("Words as spoken")).to_be_focused()

    labels = [each.bounding_box() for each in page.locator(".band span").all()]
    assert len(labels) == 4
    assert all(left["x"] + left["width"] <= right["x"] + 1 for left, right in pairwise(labels))


def test_a_correction_draws_only_its_own_turns_and_later_words_keep_their_places(
    workspace, tmp_path, page, app
):
    analysis = clinic.analyze(word_table(tmp_path / "visit.csv", TURNS * 2))
    key = import_analysis(workspace, analysis).id
    page.goto(f"{app.url}/review?id={key}")
    turns, words = page.locator(".turn"), page.locator(".word")
    expect(turns).to_have_count(8)
    last_turn = turns.last.element_handle()

    word(page, "sleep").click()
    correct(page, "Move to speaker", "Doctor")  # This splits the patient's turn in two.
    expect(turns).to_have_count(10)
    page.get_by_role("button", name="Undo").click()
    expect(turns).to_have_count(8)
    word(page, "sleep").click()
    fix(page, "ever sleep")
    expect(word(page, "ever")).to_be_visible()
    assert last_turn.evaluate("turn => turn.isConnected")

    words.last.click()
    fix(page, "station.")
    expect(words.last).to_have_text("station.")
    stored = [each.text for each in workspace.history.latest(key).transcript.words]
    assert stored[-2:] == ["sh-", "station."]
    expect(words).to_have_text(stored)
