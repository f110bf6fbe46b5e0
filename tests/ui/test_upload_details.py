"""Each visit of an upload gets its own details, and no other visit's."""

from playwright.sync_api import expect

from tests.builders import TURNS, typed, write
from tests.ui.driver import (
    button,
    card,
    cell,
    choose,
    choose_files,
    next_run,
    paste,
    type_down,
    upload,
    wait_for_table,
    wait_until,
)


def transcript(folder, name):
    """A short conversation that shares few words with one of another name."""
    words = " ".join(f"{name}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    return write(folder / f"{name}.txt", typed([TURNS[0], ("Patient", words)]))


def remove(page, name):
    with next_run(page):
        page.get_by_role("button", name=f"Remove {name}").click()


def filed(page, workspace, count):
    """Each recording's code, date, age and number of speakers, once there are `count` of them."""
    wait_until(page, lambda: len(workspace.recordings()) == count)
    return {r.name: (r.patient, r.visit, r.age, r.speakers) for r in workspace.recordings()}


def test_45_visits_are_filled_in_by_typing_and_pasting(held_queue, workspace, page, app, tmp_path):
    names = [f"v{n}" for n in range(1, 46)]
    page.goto(app.url)
    page.get_by_label("Patient code").fill("EARLY")
    page.keyboard.press("Enter")
    choose_files(page, *(transcript(tmp_path, name) for name in names))
    expect(page.get_by_text("was given to none of them: EARLY")).to_be_visible()
    expect(page.get_by_role("rowheader")).to_have_text([f"{name}.txt" for name in names])
    cell(page, "Patient code", "v1.txt").click()
    type_down(page, *(f"P{n}" for n in range(1, 46)))
    cell(page, "Visit date", "v1.txt").click()
    paste(page, "".join(f"{1970 + n}-03-04\t{40 + n}\n" for n in range(1, 46)))
    cell(page, "Visit date", "v2.txt").fill("2052-03-04")
    cell(page, "People speaking", "v3.txt").fill("many")
    button(page, "Analyse").click()
    expect(page.get_by_text("Nothing was added yet")).to_be_visible()
    expect(page.get_by_text("v2.txt: The visit date 2052-03-04")).to_be_visible()
    expect(page.get_by_text("v3.txt: People speaking is a number")).to_be_visible()
    assert not workspace.recordings()

    cell(page, "Visit date", "v2.txt").fill("4 March 1972")
    cell(page, "People speaking", "v3.txt").fill("3")
    button(page, "Analyse").click()
    assert filed(page, workspace, 45) == {
        f"v{n}": (f"P{n}", f"{1970 + n}-03-04", 40 + n, 3 if n == 3 else None) for n in range(1, 46)
    }
    expect(page.get_by_label("Patient code (optional)")).to_have_value("")


def test_details_stay_with_their_file_as_others_come_and_go(
    held_queue, workspace, page, app, tmp_path
):
    code = page.get_by_label("Patient code (optional)")
    page.goto(app.url)
    choose_files(page, transcript(tmp_path, "mistake"))
    code.fill("MISTAKE")
    remove(page, "mistake.txt")
    expect(code).to_have_value("")

    choose_files(page, transcript(tmp_path, "mary"))
    code.fill("M")
    choose(page, "People speaking", "3")
    choose_files(page, transcript(tmp_path, "anne"), transcript(tmp_path, "zoe"))
    expect(cell(page, "Patient code", "mary.txt")).to_have_value("M")
    expect(cell(page, "Patient code", "anne.txt")).to_have_value("")
    cell(page, "Patient code", "anne.txt").fill("A")
    cell(page, "Patient code", "zoe.txt").fill("Z")
    remove(page, "anne.txt")
    wait_for_table(page)
    expect(cell(page, "People speaking", "mary.txt")).to_have_value("3")
    remove(page, "mary.txt")
    expect(code).to_have_value("Z")

    choose_files(page, write(tmp_path / "zoe.wav", "stands in for her recording"))
    expect(code).to_have_value("Z")
    choose_files(page, transcript(tmp_path / "next", "zoe").rename(tmp_path / "next" / "bea.txt"))
    expect(cell(page, "Patient code", "zoe.wav, zoe.txt")).to_have_value("Z")
    remove(page, "bea.txt")
    button(page, "Analyse").click()
    assert filed(page, workspace, 1) == {"zoe": ("Z", "", None, None)}


def test_nothing_carries_over_to_the_next_patient(held_queue, workspace, page, app, tmp_path):
    page.goto(app.url)
    choose(page, "People speaking", "3")
    page.get_by_label("Patient code").fill("P1")
    page.get_by_label("Visit date").fill("2052-01-31")
    upload(page, transcript(tmp_path, "first"))
    expect(page.get_by_text("The visit date 2052-01-31")).to_be_visible()
    assert not workspace.recordings()
    page.get_by_label("Visit date").fill("2025-01-31")
    button(page, "Analyse").click()
    expect(card(page, "first")).to_be_visible()
    expect(page.get_by_role("combobox", name="People speaking")).to_have_value("Work it out")
    upload(page, transcript(tmp_path, "second"))
    assert filed(page, workspace, 2) == {
        "first": ("P1", "2025-01-31", None, 3),
        "second": ("", "", None, None),
    }


def test_each_empty_file_is_refused_by_name(held_queue, workspace, page, app, tmp_path):
    names = "REC001.wav", "REC002.wav", "notes.txt"
    page.goto(app.url)
    upload(page, *(write(tmp_path / name, "") for name in names), transcript(tmp_path, "good"))
    expect(card(page, "good")).to_be_visible()
    for name in names:
        expect(page.get_by_text(f"{name}: the file is empty")).to_be_visible()
    assert [each.name for each in workspace.recordings()] == ["good"]


def test_two_whole_conversations_named_by_role_are_two_visits(
    held_queue, workspace, page, app, tmp_path
):
    hers = [("Doctor", "What have you noticed at home?"), ("Wife", "He forgets his tablets.")]
    page.goto(app.url)
    choose_files(
        page,
        write(tmp_path / "smith_patient.txt", typed()),
        write(tmp_path / "smith_wife.txt", typed(hers * 2)),
    )
    cell(page, "Patient code", "smith_patient.txt").click()
    type_down(page, "S1", "S2")
    button(page, "Analyse").click()
    codes = {name: details[0] for name, details in filed(page, workspace, 2).items()}
    assert codes == {"smith_patient": "S1", "smith_wife": "S2"}


def test_files_of_one_name_are_told_apart_and_dates_are_read_as_a_column(
    held_queue, workspace, page, app, tmp_path
):
    page.goto(app.url)
    choose_files(page, *(write(tmp_path / str(n) / "REC001.WAV", "sound" * n) for n in (1, 2)))
    cell(page, "Visit date", "REC001.WAV (5 bytes)").click()
    type_down(page, "03/04/2025")
    expect(page.get_by_text("may be 2025-03-04 or 2025-04-03")).to_be_visible()
    type_down(page, "28/02/2025")
    expect(page.get_by_text("may be")).to_have_count(0)
    button(page, "Analyse").click()
    dates = [details[1] for details in filed(page, workspace, 2).values()]
    assert dates == ["2025-04-03", "2025-02-28"]
