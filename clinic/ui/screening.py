"""The Screening page: train a classifier, read its report, and choose the active one."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime

import streamlit as st

from clinic.report.html import parts
from clinic.report.validation import REPORT_FILE, details_html, figures, overview_html
from clinic.screening.cohort import MIN_PEOPLE, Plan
from clinic.screening.features import FEATURE_SETS, Row
from clinic.screening.labels import Labels
from clinic.ui import references
from clinic.ui.common import attempt, chart, html, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace.models import Models, labels_of, simulated_cohort

_TRAINER = ThreadPoolExecutor(1)  # So that a click or a reload ends nothing.


@dataclass
class _Training:
    job: Future[str] | None = None
    done: float = 0


_training = _Training()


def page() -> None:
    models = Models(workspace())
    own_models, own_groups = st.tabs(["Models", "Reference groups"])
    with own_groups:
        references.show(workspace().history.features())
    form, report = own_models.columns([1, 2], gap="large")
    with form:
        st.subheader("Train a model", anchor=False)
        if _training.job:
            _wait()
        else:
            _form(models)
    with report:
        st.subheader("Models", anchor=False)
        _report(models)


def _form(models: Models) -> None:
    rows = workspace().history.features()
    labels = labels_of(rows)
    values = sorted({label.label for label in labels.labels}, key=str.casefold)
    if len(values) < 2:
        st.info(
            "A model learns to tell two groups of your patients apart. Label at least "
            f"{MIN_PEOPLE} people of each on the Cohort page."
        )
    else:
        positive = st.selectbox("Label to detect", values)
        others = [value for value in values if value != positive]
        negative = st.multiselect("Against", others, others)
        features = st.selectbox(
            "Features",
            FEATURE_SETS,
            help="The interactional ones, pauses and turns, need word times.",
        )
        percent = st.number_input("Prevalence where it will be used (%)", 1, 99, 10)
        if st.button("Train and validate", type="primary", disabled=not negative):
            name = f"{positive}, {features}, {datetime.now():%Y-%m-%d %H:%M}"
            _start(models, rows, labels, Plan([positive], negative, features, percent / 100, name))
    if st.button("Try the simulated cohort"):
        _start(models, *simulated_cohort(), Plan(["case"], name="Simulated cohort (demonstration)"))


def _start(models: Models, rows: Sequence[Row], labels: Labels, plan: Plan) -> None:
    def progress(_: str, done: float) -> None:
        _training.done = done

    if _training.job is None:  # Or a double click, or a second tab, would train it twice.
        _training.done = 0
        _training.job = _TRAINER.submit(models.train, rows, labels, plan, progress)
    st.rerun()


@st.fragment(run_every=1)
def _wait() -> None:
    job = _training.job
    if job and not job.done():
        st.progress(_training.done, "Training and validating")
        return
    _training.job = None
    with reporting_errors():
        if job:
            job.result()
    st.rerun()


def _report(models: Models) -> None:
    known, active = models.all(), models.active_key
    if not known:
        st.info(
            "No model yet. Without one, each patient is still compared with the reference group."
        )
        return
    key = st.selectbox("Model", known, format_func=lambda each: known[each].name)
    state = f"Applied to every patient: {known[active].name}." if active else "No model is applied."
    html(parts.remark(state))
    with st.container(horizontal=True):
        if key == active:
            st.button(
                "Stop applying it", f"stop-{key}", on_click=attempt, args=(models.deactivate, key)
            )
        else:
            st.button(
                "Apply this model",
                f"apply-{key}",
                type="primary",
                on_click=attempt,
                args=(models.activate, key),
            )
        st.download_button(
            "Download the report",
            (models.folder_of(key) / REPORT_FILE).read_bytes,
            "validation.html",
            on_click="ignore",
        )
        # The keys hold the model's, so that no click can reach the one that is shown next.
        with st.popover("Delete", key=f"delete-{key}"):
            st.button(
                "Move this model to the bin",
                f"bin-{key}",
                on_click=attempt,
                args=(models.put_in_bin, key),
                kwargs={"done": f"{known[key].name} was moved to the bin."},
            )
    results = models.results(key)
    html(overview_html(results))
    columns = st.columns(2)
    for number, (title, figure) in enumerate(figures(results).items()):
        with columns[number % 2]:
            html(parts.caption(title))
            chart(figure, title)
    html(details_html(results))
