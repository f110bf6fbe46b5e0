from playwright.sync_api import expect

from clinic.workspace.recognition import RecognitionSettings, load_settings
from tests.ui.driver import button, settle


def test_the_clinics_words_are_saved_shown_again_and_undone(page, app, workspace):
    page.goto(app.url)
    page.get_by_text("Your clinic's words, and the recogniser").click()
    box = page.get_by_role("textbox", name="Drugs, names and other words")
    box.fill("donepezil\n\n O'Neill ")
    page.get_by_text("Whisper", exact=True).click()
    button(page, "Save settings").click()
    expect(page.get_by_text("The settings are saved.")).to_be_visible()
    assert load_settings(workspace) == RecognitionSettings(True, ("donepezil", "O'Neill"))

    page.reload()
    page.get_by_text("Your clinic's words, and the recogniser").click()
    expect(box).to_have_value("donepezil\nO'Neill")
    settle(page)
    button(page, "Undo the last change").click()
    expect(box).to_have_value("")
    assert load_settings(workspace) == RecognitionSettings()
