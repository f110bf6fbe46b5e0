"""Any text that the app can show is fit for a clinician."""

import ast
import pickle
import re
from functools import cache
from pathlib import Path

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.core.plurals import counted
from clinic.core.questions import OpenQuestion, QuestionCode
from clinic.core.remedies import Remedy
from clinic.core.statements import Topic
from clinic.formats.dispatch import naming
from clinic.measures.catalogue import MEASURES
from clinic.report.wording import plain_definition
from clinic.workspace.worker import work
from tests.builders import upload, write_csv

PACKAGE = Path(clinic.__file__).parent
JARGON = re.compile(r"`[^(].*`|\s--[a-z][a-z-]+(?![a-z:-])|\bStreamlit\b")
NOT_IN_THE_APP = (
    "cli/",
    "batch/",
    "training/",
    "results/",
    "sharing/folder.py",
    "workspace/schema.py",
)
WORDED_FOR_EACH_SHELL = ("core/remedies.py", "core/questions.py")
DEFINITIONS = ("measures/catalogue.py", "scoring/columns.py", "exports/")
"""These name columns in Markdown, for the docs. The app has `plain_definition`."""
NOUNS = (
    "answers corrections files measures parts people questions recordings rows samples scores "
    "speakers tests things times turns visits words"
).split()
# A total, as in "1 of the 5 words", is never one. Nor is every value a count.
COUNT_AND_NOUN = re.compile(
    rf"(?<!of the )(?<![Ii]ts )\{{\}} (more |other )?({'|'.join(NOUNS)})\b"
    "(?! a minute| are not read)"
)


def modules(*exempt):
    """The name and syntax tree of each module whose words can reach the app."""
    for path in PACKAGE.rglob("*.py"):
        name = path.relative_to(PACKAGE).as_posix()
        if not name.startswith((*NOT_IN_THE_APP, *exempt)):
            yield name, parse(path)


@cache
def parse(path):
    return ast.parse(path.read_text("utf-8"))


def texts(*exempt):
    """Each string in the code, with its place. A value in it is {}, or 9 if it is a constant."""

    def walk(node):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or getattr(node, "name", "") in ("__repr__", "plain"):
            return
        if isinstance(node, ast.JoinedStr):
            yield node.lineno, "".join(map(piece, node.values))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.lineno, node.value.replace("{}", "")
        for child in ast.iter_child_nodes(node):
            yield from walk(child)

    def piece(node):
        if isinstance(node, ast.Constant):
            return node.value
        return "9" if re.search("[A-Z]{3}", ast.unparse(node.value)) else "{}"

    for name, tree in modules(*exempt):
        for line, text in walk(tree):
            yield f"{name}:{line}", text


def test_no_text_has_backticks_or_options():
    """Quote an example in double quotes, and give an error a `Remedy` to name a command."""
    found = texts(*WORDED_FOR_EACH_SHELL, *DEFINITIONS)
    assert not [place for place, text in found if JARGON.search(text)]


def test_the_apps_wording_of_remedies_questions_and_measures_has_none_either():
    questions = [OpenQuestion(code, Topic.ROLES) for code in QuestionCode]
    shown = [
        *(remedy.for_app for remedy in Remedy),
        *(f"{question} {question.explanation}" for question in questions),
        *map(plain_definition, MEASURES),
    ]
    assert not [text for text in shown if JARGON.search(text) or "_" in text]


def test_no_caught_error_is_passed_on_in_the_commands_words():
    """Use its `for_app`, or give its `problem` and `remedy` to the new error."""
    assert not [
        f"{name}:{node.lineno}"
        for name, tree in modules("workspace/queue.py")  # That writes to the terminal.
        for node in ast.walk(tree)
        if isinstance(node, ast.ExceptHandler) and node.name
        if re.search("(Clinic|Input|Model)Error", ast.unparse(node.type))
        if re.search(rf"\{{{node.name}\}}|str\({node.name}\)", ast.unparse(node))
    ]


def test_no_count_is_put_before_a_plural():
    """Write it with `counted`."""
    found = texts("speech/", "tagging/")
    assert not [f"{place}: {text}" for place, text in found if COUNT_AND_NOUN.search(text)]
    assert [counted(n, "word") for n in (0, 1, 1200)] == ["0 words", "1 word", "1,200 words"]


def test_an_error_keeps_both_wordings_when_it_gets_a_files_name_or_changes_process():
    with pytest.raises(InputError) as raised, naming("a.csv"):
        raise InputError("it has no labels", Remedy.GIVE_LABELS)
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error) == "a.csv: it has no labels; give a sheet that has one with --labels"
    assert error.for_app == "a.csv: it has no labels; attach a table that has one"


def test_a_failed_job_is_explained_without_a_command(workspace, tmp_path):
    rows = [("recording", "speaker", "text"), ("a", "P", "Hello there"), ("b", "P", "Good day")]
    upload(workspace, write_csv(tmp_path / "both.csv", rows))
    work(workspace)
    (failed,) = workspace.recordings()
    assert failed.error == f"it holds several recordings; {Remedy.SPLIT_RECORDINGS.for_app}"
