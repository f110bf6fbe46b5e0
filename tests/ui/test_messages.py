"""A message is shown where the user is looking, for as long as it matters."""

import sys

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from clinic.workspace.bin import Bin
from tests.builders import typed, upload, write
from tests.ui.driver import button, settle


def page_with_messages():
    import streamlit as st

    from clinic.core.errors import InputError
    from clinic.ui import common
    from clinic.workspace.recording import DeletedError

    def fail(error):
        raise error

    common.show_messages(st.session_state.get("page", "first"))
    actions = {
        "succeed": lambda: common.attempt(lambda: None, done="Done."),
        "fail": lambda: common.attempt(fail, InputError("it failed")),
        "remark": lambda: common.remember("Already here.", lasting=True),
        "refuse": lambda: common.attempt(fail, InputError("too late"), form="times"),
        "miss": lambda: common.attempt(fail, DeletedError(), form="times"),
    }
    for name, action in actions.items():
        st.button(name, name, on_click=action)
    with st.sidebar:
        common.show_refusal("times")


@pytest.fixture
def run_script(monkeypatch):
    # AppTest leaves its script as the main module, which a forked app would then run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    return lambda function: AppTest.from_function(function, default_timeout=60).run()


@pytest.fixture
def script(run_script):
    return run_script(page_with_messages)


def press(script, key):
    script.button(key).click().run()


def said(place):
    return " ".join(
        each.proto.body for each in place.get("html") if "<script" not in each.proto.body
    )


def test_a_message_outlasts_a_rerun_but_not_the_next_action_or_page(script):
    press(script, "fail")
    assert "It failed." in said(script.run().main)
    press(script, "succeed")
    assert "It failed." not in said(script.main)
    assert "Done." in said(script.main)
    script.session_state["page"] = "second"
    assert "Done." not in said(script.run().main)


def test_a_lasting_message_stays_once_until_it_is_dismissed(script):
    for key in ("remark", "remark", "succeed"):
        press(script, key)
    script.session_state["page"] = "second"
    assert said(script.run().main).count("Already here.") == 1
    press(script, "dismiss-messages")
    assert "Already here." not in said(script.main)


def test_a_refusal_is_at_its_form_unless_the_form_has_gone(script):
    press(script, "refuse")
    assert "Too late." in said(script.sidebar)
    assert "Too late." not in said(script.main)
    press(script, "miss")
    assert "was deleted" in said(script.main)
    assert not said(script.sidebar)


def test_a_refused_stretch_is_explained_in_view_and_a_stopped_app_in_our_words(
    two_visits, page, app
):
    page.set_viewport_size({"width": 1366, "height": 500})
    page.goto(f"{app.url}/review?id={two_visits[0]}")
    page.get_by_role("tab", name="Tasks").click()
    start = page.get_by_role("textbox", name="From").first
    start.fill("9:00")
    settle(page)
    start.evaluate("box => box.scrollIntoView({block: 'end'})")
    start.press("Enter")
    expect(page.locator("[data-refusal]")).to_be_in_viewport(ratio=1)
    expect(start).to_have_value("9:00")

    dialogs = """() => new MutationObserver(() => {
        const dialog = document.querySelector("[data-testid=stDialog]");
        if (dialog) window.sawDialog = window.sawDialog || dialog.checkVisibility();
    }).observe(document.body, {childList: true, subtree: true})"""
    page.evaluate(dialogs)
    app.kill()
    lost = page.get_by_role("alert").filter(has_text="clinic is not running")
    expect(lost).to_be_in_viewport()
    page.wait_for_function("window.sawDialog !== undefined")
    expect(page.get_by_text("connected to the internet")).to_have_count(0)
    assert page.evaluate("window.sawDialog") is False
    app.start()
    expect(lost).to_have_count(0)
    expect(button(page, "Measure")).to_be_enabled()


def page_of_the_bin():
    from clinic.ui import common, deleted

    common.show_messages("bin")
    deleted.page()


def test_restore_gives_the_name_under_which_a_recording_came_back(
    workspace, tmp_path, run_script, monkeypatch
):
    monkeypatch.setattr("clinic.ui.deleted.workspace", lambda: workspace)
    deleted = upload(workspace, write(tmp_path / "a" / "visit.txt", typed())).id
    Bin(workspace).put(deleted)
    upload(workspace, write(tmp_path / "b" / "visit.txt", "Doctor: Hello.\nPatient: Good day."))
    script = run_script(page_of_the_bin)
    assert script.markdown[0].value.startswith("1 item will be removed")
    press(script, f"restore-{deleted}")
    assert "visit is back as visit_2" in said(script.main)
    assert workspace.recording(deleted).name == "visit_2"
