from playwright.sync_api import expect

from clinic.scoring.battery import load_battery
from clinic.workspace.batteries import Batteries
from tests.ui.driver import (
    add_test_to_battery,
    battery_test,
    button,
    choose,
    choose_files,
    click_twice,
    fill,
    go,
    next_run,
    settle,
    wait_until,
)


def save(page):
    with next_run(page):
        button(page, "Save the battery").click()


def only_battery(workspace):
    (battery,) = Batteries(workspace).all().values()
    return battery


def test_a_battery_is_made_corrected_and_edited_in_two_tabs(workspace, page, app):
    page.goto(f"{app.url}/batteries")
    button(page, "New battery").click()
    fill(page, "Name of the battery", "Memory <b>clinic</b>")
    fill(battery_test(page, 1), "Cue", "Animals")
    fill(battery_test(page, 1), "Seconds", "a minute")
    first_trial = add_test_to_battery(page, "Word list", "1")
    fill(first_trial, "Words, in the order read out", "barrel, goose\ncandle")
    delayed = add_test_to_battery(page, "Word list", "Delayed")
    expect(delayed).to_contain_text("It uses the 3 of the earlier test")
    with next_run(page):
        button(battery_test(page, 1), "Move down").click()
    save(page)
    expect(battery_test(page, 2)).to_contain_text("Its time limit must be a number")
    expect(page.get_by_text("Not saved: test 2")).to_be_in_viewport()

    go(page, "Cohort")
    go(page, "Batteries")
    expect(battery_test(page, 2).get_by_label("Seconds")).to_have_value("a minute")
    button(battery_test(page, 2), "Remove").click()
    button(page, "Put back").click(delay=700)  # Slower than a double click.
    expect(button(page, "Put back")).to_have_count(0)
    choose(page, "Rules", "ACE-III")
    battery_test(page, 2).get_by_label("Seconds").fill("1:30")
    click_twice(page, button(page, "Save the battery"))
    expect(page.locator("[class*=st-key-battery-card]").first).to_contain_text("Memory <b>clinic")
    words = ("barrel", "goose", "candle")
    assert [(t.cue, t.seconds, t.rules, t.items) for t in only_battery(workspace).tests] == [
        ("trial 1", None, "", words),
        ("animals", 90, "ace3", ()),
        ("delayed", None, "", words),
    ]

    other = page.context.new_page()
    other.goto(f"{app.url}/batteries")
    for tab, typed in ((page, "drum, bell"), (other, "river, moon")):
        button(tab, "Edit").click()
        fill(battery_test(tab, 1), "Words, in the order read out", typed)
    save(page)
    save(other)
    expect(other.get_by_text("changed or deleted in another tab")).to_be_visible()
    assert only_battery(workspace).tests[2].items == ("drum", "bell")
    fill(other, "Name of the battery", "Second list")
    button(other, "Save as a new battery").click()
    expect(button(other, "Edit")).to_have_count(2)


def test_a_battery_is_copied_downloaded_binned_uploaded_and_chosen(workspace, page, app, tmp_path):
    page.goto(f"{app.url}/batteries")
    button(page.locator(".st-key-battery-card-uds3"), "Start from this").click()
    save(page)
    with page.expect_download() as arrival:
        button(page, "Download").click()
    assert load_battery(arrival.value.path()).tests == load_battery("uds3").tests
    click_twice(page, button(page, "Delete"))
    go(page, "Bin")
    button(page, "Restore").click()
    expect(page.get_by_text("is back")).to_be_visible()

    go(page, "Batteries")
    file = tmp_path / "Ward 4.toml"
    file.write_text('[[tests]]\nkind = "letter"\ncue = "FAS"')
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("its cue must be one letter")).to_be_visible()
    settle(page)
    file.write_text('[[tests]]\nkind = "letter"\ncue = "f"\nseconds = 30')
    page.locator("input[type=file]").set_input_files(file)
    save(page)

    visit = tmp_path / "visit.txt"
    visit.write_text("Doctor: Tell me words that begin with F.\nPatient: Fish. Fork. Fun.\n")
    page.get_by_role("link", name="Worklist", exact=True).click()
    choose_files(page, visit)
    choose(page, "Battery", "Ward 4")
    button(page, "Analyse").click()
    wait_until(page, lambda: workspace.recordings("done"))
    analysis = workspace.history.latest(workspace.recordings()[0].id)
    assert analysis.battery.name == "Ward 4"
    assert [(s.test.cue, s.test.seconds, s.provisional) for s in analysis.scores] == [("F", 30, 3)]
