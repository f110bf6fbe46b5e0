"""The Screening page's form for training a model, and the training that goes on behind it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

import streamlit as st

from clinic.cohort.covariates import USUAL, covariate_of
from clinic.cohort.fitting.samples import MIN_PEOPLE
from clinic.cohort.plan import ENCODERS, FUSION, STACKED, SVM, USUAL_PREVALENCE, Plan
from clinic.cohort.sites import MAX_SITES
from clinic.core.progress import Progress
from clinic.core.tasks import TaskKind, task_label
from clinic.core.transcript import Role
from clinic.measures.catalogue import MEASURES
from clinic.report.html import parts
from clinic.report.wording import feature_label
from clinic.screening.features import DEFAULT_FEATURES, EMBEDDING, FEATURE_SETS
from clinic.ui.common import attempt, empty, html, in_view, refusal, remember, reporting_errors
from clinic.ui.server import workspace
from clinic.workspace.models import Models
from clinic.workspace.studies import LABEL, labels_in, simulated_study
from clinic.workspace.training_job import TrainingJob

_AWAITED = "awaited-training"  # In the session, while this tab waits for a model.
_MAX_LABELS = 12  # With more different ones, the labels are numbers or a mistake.
_MODELS = {
    "SVM on measures": (SVM, ()),
    "Stacked sound and words": (STACKED, ()),
    "Stacked, sound alone": (STACKED, ("sound",)),
    "Stacked, words alone": (STACKED, ("words",)),
    "Fusion of sound and words": (FUSION, ()),
    "Fusion, sound alone": (FUSION, ("sound",)),
    "Fusion, words alone": (FUSION, ("words",)),
}
_SETS = {
    "disfluency": "Disfluency",
    "interactional": "Pauses and turns",
    "language": "Language",
    "word_finding": "Word-finding",
    "voice": "Voice",
    "scores": "The task's scores",
    EMBEDDING: "What was said (embedding)",
}


@cache
def job() -> TrainingJob:
    return TrainingJob(workspace())


def show(models: Models) -> None:
    """Draw the form. It stays while a model is trained, so that a failure keeps its choices."""
    _form(models)
    if st.button("Try the simulated cohort", disabled=job().is_running):
        plan = Plan(["case"], prevalence=USUAL_PREVALENCE, name="Simulated cohort (demonstration)")
        start(plan.name, partial(models.train, simulated_study(), plan))


def _form(models: Models) -> None:
    values = sorted({each.label for each in labels_in(workspace()).labels}, key=str.casefold)
    facts = [recording.facts for recording in workspace().recordings()]
    columns = {name: [own.get(name, "") for own in facts] for own in facts for name in own}
    known = {name: found for name in columns if (found := covariate_of(columns[name]))}
    targets = [name for name, found in known.items() if not found.categories]
    if (as_numbers := covariate_of(values)) and not as_numbers.categories and len(values) > 2:
        targets.insert(0, LABEL)
    goals = {
        f"Detect the label {value}": Plan([value])
        for value in values
        if 1 < len(values) <= _MAX_LABELS
    }
    goals |= {f"Estimate the {name}": Plan(target=name) for name in targets}
    if not goals:
        empty(
            "A model learns to tell two groups of your patients apart, or to estimate a number "
            f"such as the MMSE. Label at least {MIN_PEOPLE} people of each group on the Cohort "
            "page, or attach a table there."
        )
        return
    plan = goals[st.selectbox("What it should do", goals)]
    if plan.positive:
        others = [value for value in values if value not in plan.positive]
        left, right = st.columns(2)
        negative = left.multiselect("Against", others, others)
        percent = right.number_input("Prevalence where used (%)", 0.1, 99.0, 10.0, 1.0, "%g")
        plan = replace(plan, negative=negative, prevalence=percent / 100)
    plan = _with_inputs(plan)
    left, right = st.columns(2)
    with left:
        plan = replace(plan, task=_choose_task())
    hint = "A clinician's speech takes the patient's label, and each examiner is one person."
    speakers = (Role.PATIENT, Role.CLINICIAN)
    speaker = right.selectbox("Whose speech", speakers, 0, lambda role: f"The {role}'s", help=hint)
    with st.expander("Validation"):
        names = [name for name in known if name != plan.target]
        hint = "Speech is compared with these, and Table 1 is adjusted for them."
        covariates = st.multiselect(
            "Covariates", names, [n for n in names if n in USUAL], help=hint
        )
        splits = [name for name in columns if 1 < len(set(columns[name]) - {""}) <= MAX_SITES]
        leave_out = st.selectbox(
            "Leave out, one at a time",
            ["", *(name for name in splits if name not in (*USUAL, plan.target))],
            format_func=lambda name: f"Each {name}" if name else "People",
            help="To leave out each site shows how the model does at a site that it has not seen.",
        )
        hint = "They take no part in training, and are scored at the end."
        since = st.date_input(
            "Test set: people first seen from",
            None,
            datetime(1950, 1, 1),
            format="YYYY-MM-DD",
            help=hint,
        )
    is_whole = (plan.target or plan.negative) and (plan.model != SVM or plan.features)
    if st.button("Train and validate", type="primary", disabled=job().is_running or not is_whole):
        # The usual ones are passed over where they don't vary, and are not refused.
        is_usual = covariates == [name for name in names if name in USUAL]
        plan = replace(plan, covariates=None if is_usual else covariates)
        plan = named(replace(plan, leave_out=leave_out, speaker=speaker))
        start(plan.name, partial(models.train_on_workspace, plan, str(since or "")))


def _with_inputs(plan: Plan) -> Plan:
    model, branches = _MODELS[st.selectbox("Kind of model", _MODELS)]
    features: Sequence[str] = ()
    if model == SVM:
        features = st.multiselect(
            "Features",
            [*(name for name in (*FEATURE_SETS, EMBEDDING) if name in _SETS), *MEASURES],
            [DEFAULT_FEATURES],
            lambda name: _SETS.get(name) or feature_label(name),
            help="Whole sets come first. Pauses need word times, and voice needs the recording.",
        )
    if model == FUSION:
        st.caption(
            "This trains a neural network, and takes several minutes. With fewer than a few "
            "hundred people, the stacked model is usually as good or better."
        )
    if model != SVM or EMBEDDING in features:
        encoder = st.selectbox(
            "Reader of the words",
            ["", *ENCODERS],
            format_func=lambda name: name.capitalize() or "By the visits' languages",
        )
        plan = replace(plan, encoder=encoder)
        st.caption("Its first use fetches 90 MB for English, or 480 MB for the multilingual one.")
    return replace(plan, model=model, branches=branches, features=features)


def _choose_task() -> str:
    listed = (str(row.get("tasks") or "").split("; ") for row in workspace().history.features())
    tasks = sorted({name for names in listed for name in names} - {""})
    options = ["", TaskKind.CONVERSATION.value, *tasks] if tasks else [""]
    return st.selectbox("Task", options, 0, lambda name: task_label(name) or "The whole visit")


def named(plan: Plan) -> Plan:
    """Name a plan after what it does and the present time."""
    inputs = plan.features if 0 < len(plan.features) < 3 else [plan.model, *plan.branches]
    what = [plan.target, *plan.positive, *inputs, plan.task]
    what += ["clinicians"] if plan.speaker is Role.CLINICIAN else []
    what += [plan.leave_out and f"by {plan.leave_out}", f"{datetime.now():%Y-%m-%d %H:%M}"]
    return replace(plan, name=", ".join(filter(None, what)))


def start(name: str, train: Callable[[Progress], str]) -> None:
    with reporting_errors():
        job().start(name, train)
        st.session_state[_AWAITED] = True
    st.rerun()


def show_outcome() -> bool:
    """Show the training's progress or failure, and say if so. After a success, choose its model."""
    if job().is_running:
        st.session_state[_AWAITED] = True
        with in_view():
            _show_progress()
        return True
    if st.session_state.pop(_AWAITED, False) and job().model_key:
        st.query_params["model"] = job().model_key
    if failure := job().failure():
        with in_view(), st.container(horizontal=True, vertical_alignment="center"):
            refusal(failure)
            st.button("OK", "dismiss-training", on_click=attempt, args=(job().dismiss, failure))
    return bool(failure)


@st.fragment(run_every=1)
def _show_progress() -> None:
    if not job().is_running:
        if job().model_key:
            remember(f'The model "{job().name}" was trained. Its report is under Models.')
        st.rerun()
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        html(parts.caption("Training and validating", job().name))
        st.progress(job().done)
