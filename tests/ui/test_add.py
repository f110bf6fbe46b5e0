import re

import pytest
from playwright.sync_api import expect

import clinic
from clinic.workspace.importing import import_analysis
from clinic.workspace.store import Workspace
from tests.builders import CONSULTATION, TURNS, read_csv, speakers_tables, typed, word_table, write
from tests.ui.driver import (
    ANALYSIS_MS,
    button,
    click_twice,
    download,
    go,
    next_run,
    open_result,
    settle,
    upload,
)


def test_an_upload_survives_a_reload_and_a_kill_and_gives_its_results(page, app):
    page.goto(app.url)
    upload(page, CONSULTATION)
    expect(page.get_by_text("Transcribing")).to_be_visible(timeout=ANALYSIS_MS)
    page.reload()
    expect(page.get_by_text("Transcribing")).to_be_visible()
    app.kill()
    assert [each.state for each in Workspace(app.workspace).recordings()] == ["running"]

    page.goto("about:blank")
    page.goto(app.start().url)
    open_result(page)
    expect(page.get_by_text(re.compile("Disfluency screen: (typical|elevated)"))).to_be_visible()
    expect(page.get_by_text("The roles are a guess")).to_be_visible()
    doctor, patient = read_csv(download(page, "Measures per speaker (CSV)"))
    assert (doctor["filled_pauses"], patient["filled_pauses"]) == ("1", "7")
    rate = float(patient["repeats_per_100_words"])
    expect(page.get_by_role("row", name="Repetitions").first).to_contain_text(f"{rate:.1f}")
    assert "memory" not in app.log.read_text()


def test_cancelling_a_bad_file_and_a_second_copy(page, app, tmp_path):
    page.goto(app.url)
    button(page, "Try the synthetic sample").click()
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()
    good = write(tmp_path / "good.txt", typed())
    upload(page, write(tmp_path / "bad.eaf", "broken"), good)
    expect(page.get_by_text("Not analysed. It is damaged")).to_be_visible()
    expect(page.get_by_text("Note to print", exact=True)).to_be_visible()
    upload(page, good)
    expect(page.get_by_text("good is already here")).to_be_visible()
    assert len(Workspace(app.workspace).recordings()) == 3


def test_recording_is_one_click_away(page, app):
    page.goto(app.url)
    page.get_by_role("link", name="Or record from the microphone").click()
    expect(button(page, "Start recording")).to_be_enabled()


def test_markup_shows_as_text_on_every_page(page, app, tmp_path):
    name, speaker = "<img src=x> **a** [b](c)", "<i>![x](y)</i>"
    table = word_table(tmp_path / "a.csv", [*TURNS, (speaker, "uh a<img/src=x> yes")])
    page.goto(app.url)
    page.get_by_label("Patient code").last.fill(speaker)
    upload(page, {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": table.read_bytes()})
    expect(page.get_by_text(name)).to_be_visible()
    open_result(page)
    expect(page.locator(".word").nth(-2)).to_have_text("a<img/src=x>")
    expect(page.locator(".who").last).to_contain_text(speaker)
    button(page, "Speakers").click()
    expect(page.get_by_text(f"Name of {speaker}")).to_be_visible()
    expect(page.locator("img, i")).to_have_count(0)
    page.keyboard.press("Escape")
    for title in ("Patient", "Cohort"):
        go(page, title)
        expect(page.get_by_text(name).first).to_be_attached()
        expect(page.locator("img, i")).to_have_count(0)


def fill(page, patient, date):
    page.get_by_label("Patient code").fill(patient)
    page.get_by_label("Visit date").fill(date)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("pause_ms", [100, 900])
def test_two_clicks_on_cancel_lose_nothing(held_queue, workspace, page, app, tmp_path, pause_ms):
    page.goto(app.url)
    upload(page, write(tmp_path / "visit.txt", typed()))
    expect(button(page, "Cancel")).to_be_visible()
    with next_run(page):
        click_twice(page, button(page, "Cancel"), pause_ms)
    (recording,) = workspace.recordings()
    assert (workspace.folder_of(recording.id) / "1.txt").read_text() == typed()


def test_a_wrong_date_is_refused_and_a_cancelled_job_is_filed_anew(
    held_queue, workspace, page, app, tmp_path
):
    path = write(tmp_path / "visit.txt", typed())
    page.goto(app.url)
    fill(page, "wrong", "2025/02/31")
    upload(page, path)
    expect(page.get_by_text("The visit date 2025/02/31 is no date")).to_be_visible()
    page.get_by_label("Visit date").fill("2025/02")
    button(page, "Analyse").click()
    expect(page.get_by_text("The visit date 2025/02 is no date")).to_be_visible()
    assert not workspace.recordings()

    page.get_by_label("Visit date").fill("2020/01/01")
    button(page, "Analyse").click()
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()
    fill(page, "right", "2025-02-28")
    upload(page, path)
    expect(page.get_by_text("Waiting", exact=True)).to_be_visible()
    assert [(each.patient, each.visit) for each in workspace.recordings()] == [
        ("right", "2025-02-28")
    ]


def test_analyse_waits_for_a_file_that_is_still_uploading(workspace, page, app, tmp_path):
    doctor, patient = speakers_tables(tmp_path)
    page.goto(app.url)
    chooser, held = page.locator("input[type=file]").first, []
    chooser.set_input_files(doctor)
    expect(button(page, "Analyse")).to_be_enabled()
    page.route("**/upload_file/**", lambda route: held.append(route))
    chooser.set_input_files(patient)
    expect(page.get_by_text("once every file has arrived")).to_be_visible()
    button(page, "Analyse").click()
    with next_run(page):  # Had that click got through, it would be handled before this.
        fill(page, "P-1", "")
    assert not workspace.recordings()

    held[0].continue_()
    expect(page.get_by_text("once every file has arrived")).to_be_hidden()
    button(page, "Analyse").click()
    open_result(page)
    expect(page.get_by_text("Doctor (clinician), 12 words; Patient, 29 words.")).to_be_visible()
    expect(page.get_by_text("The roles are a guess")).to_have_count(0)


def test_a_file_with_a_long_name_and_the_wrong_ending_is_read_once_renamed(page, app):
    def file(ending):
        return {"name": "v" * 250 + ending, "mimeType": "text/plain", "buffer": typed().encode()}

    page.goto(app.url)
    upload(page, file(".eaf"))
    expect(page.get_by_text("Not analysed. It is damaged")).to_be_visible()
    upload(page, file(".txt"))
    open_result(page)
    assert len(read_csv(download(page, "Measures per speaker (CSV)"))) == 2


def test_a_waiting_jobs_code_is_shown_and_can_be_changed(
    held_queue, workspace, page, app, tmp_path
):
    page.goto(app.url)
    fill(page, "P-1", "2025-02-28")
    button(page, "Try the synthetic sample").click()
    expect(page.get_by_text("synthetic_consultation", exact=True)).to_be_visible()
    expect(page.get_by_label("Patient code (optional)")).to_have_value("P-1")
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled")).to_be_visible()
    settle(page)
    upload(page, write(tmp_path / f"{'long' * 50}.txt", typed()))
    card = page.locator("[class*=st-key-job-]").filter(has_text="P-1 · 2025-02-28").first
    assert card.evaluate("card => card.scrollWidth <= card.clientWidth")
    card.get_by_role("button", name="Details").click()
    with next_run(page):  # The queue is drawn again each second.
        page.get_by_label("Patient code", exact=True).fill("P-2")
    button(page, "Save").click()
    expect(page.get_by_text("P-2 · 2025-02-28").first).to_be_visible()


def test_recent_leads_to_all_the_rest_and_the_picker_finds_a_code(workspace, page, app, tmp_path):
    for n in range(8):
        path = write(tmp_path / f"{n}.txt", typed(TURNS * (n + 1)))
        import_analysis(workspace, clinic.analyze(path, visit={"patient": f"Ö-{n or ''}07"}))
    page.goto(app.url)
    button(page, "Show more (2 left)").click()
    expect(page.locator("[class*=st-key-open-]")).to_have_count(8)
    open_result(page)
    button(page, "Other visits").click()
    page.get_by_role("combobox", name="Recording").fill("ö-07")
    expect(page.get_by_role("option")).to_have_text(["0 · Ö-07"])
    page.get_by_role("option").click()
    expect(page.get_by_text("Visit: patient Ö-07")).to_be_visible()
