"""The Screening page: the trained models with their reports, and which of them is applied."""

from functools import partial
from urllib.parse import quote

import streamlit as st
from markupsafe import Markup

from clinic.cohort.classifier import PATIENT_DATA
from clinic.exports.model_files import ALL_FILES, REPORT_FILE
from clinic.report.html import parts
from clinic.report.validation import details_html, overview_html, table_html
from clinic.report.validation_figures import figures
from clinic.report.validation_tables import tables
from clinic.ui import address, references, training
from clinic.ui.common import attempt, chart, empty, html, notice
from clinic.ui.server import workspace
from clinic.workspace.models import Models


def page() -> None:
    models = Models(workspace())
    lacks_report = training.show_outcome()
    own_models, own_groups = st.tabs(["Models", "Reference groups"])
    with own_groups:
        references.show(workspace().history.rows())
    form, report = own_models.columns([1, 2], gap="large")
    with form:
        st.subheader("Train a model", anchor=False)
        training.show(models)
    with report:
        st.subheader("Models", anchor=False)
        # An earlier report must not pass for that of the training which is running, or failed.
        if not lacks_report:
            _models(models)
            return
        is_running = training.job().is_running
        empty("The report will appear here." if is_running else "There is no new report.")
        if models.all():
            with st.expander("Earlier models"):
                _models(models)


def _models(models: Models) -> None:
    known, active = models.all(), models.active_key
    if not known:
        empty("No model yet. Without one, each patient is still compared with the reference group.")
        return
    key = address.choice("Model", "model", {key: each.name for key, each in known.items()})
    with st.container(horizontal=True, vertical_alignment="center"):
        if active in known:
            html(parts.remark(f"Applied to every patient: {known[active].name}."))
            arguments = models.deactivate, active
            st.button("Stop applying it", f"stop-{active}", on_click=attempt, args=arguments)
        else:
            html(parts.remark("No model is applied."))
    if staleness := models.staleness(key):
        notice(str(staleness), problem=True)
    # The keys hold the model's, so that no click can reach the one that is shown next.
    with st.container(horizontal=True):
        st.button(
            "Apply this model",
            f"apply-{key}",
            type="primary",
            disabled=key == active or not known[key].beats_chance,
            on_click=attempt,
            args=(models.activate, key),
        )
        manifest = models.manifest(key)
        can_repeat = manifest and not known[key].demonstration
        if (
            manifest
            and can_repeat
            and st.button("Train again", f"again-{key}", disabled=training.job().is_running)
        ):
            plan = training.named(manifest.plan)
            training.start(plan.name, partial(models.train_on_workspace, plan, manifest.test_from))
        _downloads(models, key)
        with st.popover("Delete", key=f"delete-{key}"):
            st.button(
                "Move this model to the bin",
                f"bin-{key}",
                on_click=attempt,
                args=(models.put_in_bin, key),
                kwargs={"done": f"{known[key].name} was moved to the bin."},
            )
    if not known[key].demonstration:
        html(parts.remark(PATIENT_DATA))
    _report(models, key)


def _downloads(models: Models, key: str) -> None:
    # Links, because a download button can say why it failed only by running the page again, and
    # Streamlit may drop the download when that run starts.
    folder = f"model/{quote(key)}"
    st.link_button("Download the report", f"{folder}/{REPORT_FILE}")
    with st.popover("Other files", key=f"files-{key}"), st.container(gap="xsmall"):
        for name in ALL_FILES:
            if name != REPORT_FILE and (models.folder_of(key) / name).exists():
                st.link_button(name, f"{folder}/{name}", width="stretch")


def _report(models: Models, key: str) -> None:
    results = models.results(key)
    *first, table_one = map(table_html, tables(results))
    html(overview_html(results) + Markup().join(first))
    columns = st.columns(2)
    for number, (title, figure) in enumerate(figures(results).items()):
        with columns[number % 2]:
            html(parts.caption(title))
            chart(figure, title, saved_as=title)
    html(table_one + details_html(results, models.manifest(key)))
