"""A paper's first table: each measure and covariate by group, or against a regression's target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import stats

from clinic.cohort.covariates import Covariate
from clinic.cohort.fitting.samples import Array, Cohort, Numbers
from clinic.cohort.fitting.scores import Figures

_CONSTANT = 1e-9
_MIN_PEOPLE = 4  # With a value, for a row of the table; half as many in each group.


def describe(
    cohort: Cohort, columns: Mapping[str, Array], adjusting: Mapping[str, Covariate]
) -> list[Figures]:
    """Describe each column that enough people have, taking one mean value for each person.

    A clinician has one for each group of their patients. A column that is one of the covariates,
    as `age` or `sex: male`, is adjusted for the others.
    """
    clinician = None
    if cohort.patient is not None:
        pairs = np.column_stack([cohort.person, cohort.target])
        _, first_rows, pair = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
        clinician, cohort = cohort.person[first_rows], replace(cohort, person=pair.ravel())
    controls = {
        name: np.column_stack([_person_means(cohort, each) for each in covariate.values.T])
        for name, covariate in adjusting.items()
    }
    rows, target = [], cohort.person_targets
    for name, column in columns.items():
        values = _person_means(cohort, column)
        known = ~np.isnan(values)
        if known.sum() < _MIN_PEOPLE:
            continue
        others = [own for key, own in controls.items() if key != name.partition(": ")[0]]
        if cohort.is_regression:
            row = _correlation(values[known], target[known])
        elif np.bincount(target[known], minlength=2).min() >= _MIN_PEOPLE / 2:
            row = _group_difference(values[known], target[known])
        else:
            continue
        row |= _adjusted(values, target, others)
        if clinician is not None:
            row |= _by_clinician(row, values, target, others, clinician)
        rows.append({"feature": name, **row})
    corrected = stats.false_discovery_control([row["p"] for row in rows]) if rows else []
    return [row | {"p_corrected": float(p)} for row, p in zip(rows, corrected, strict=True)]


def _by_clinician(
    row: Figures, values: Array, target: Array, covariates: Sequence[Array], clinician: Numbers
) -> Figures:
    """Work out a row's p-value and interval again, with each clinician as one person.

    Where every clinician sees both groups, the p-value is that of the paired t-test.
    """
    known = ~np.isnan(values)
    figures: Figures = {}
    if target.dtype != bool:
        figures["people"] = len(np.unique(clinician[known]))
    slope, error, freedom = _jackknife_slope(values, target, [], clinician)
    is_constant = abs(slope) < _CONSTANT
    t = 0.0 if is_constant else abs(slope) / max(error, _CONSTANT)
    figures["p"] = float(2 * stats.t.sf(t, freedom)) if freedom else 1.0
    if row["adjusted"] is not None:
        slope, error, freedom = _jackknife_slope(values, target, covariates, clinician)
        if freedom and abs(slope) >= _CONSTANT:
            # The adjusted effect is this slope on another scale.
            half = stats.t.ppf(0.975, freedom) * error * abs(row["adjusted"] / slope)
            limit = np.inf if target.dtype == bool else 1
            ends = np.clip([row["adjusted"] - half, row["adjusted"] + half], -limit, limit)
            figures["adjusted_interval"] = ends.tolist()
    return figures


def _jackknife_slope(
    values: Array, target: Array, covariates: Sequence[Array], clinician: Numbers
) -> tuple[float, float, int]:
    """Return the slope of the values on the target, its standard error and degrees of freedom.

    The error comes from leaving out each clinician in turn.
    """
    table = np.column_stack([values, target, np.ones(len(values)), *covariates])
    complete = ~np.isnan(table).any(axis=1)
    table, clinician = table[complete], clinician[complete]

    def slope(rows: Array) -> float:
        return float(np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0][0])

    without_each = [slope(table[clinician != each]) for each in np.unique(clinician)]
    freedom = len(without_each) - 1
    return slope(table), float(np.sqrt(freedom * np.var(without_each))), freedom


def covariate_columns(covariates: Mapping[str, Covariate]) -> dict[str, Array]:
    """Name each covariate's columns. A category's is 1 for its members, so its mean is a share."""
    columns: dict[str, Array] = {}
    for name, covariate in covariates.items():
        names = [f"{name}: {each}" for each in covariate.categories] or [name]
        columns |= dict(zip(names, covariate.values.T, strict=True))
    return columns


def _person_means(cohort: Cohort, column: Array) -> Array:
    """Average each person's visits that have a value. Gives NaN where none has."""
    counts = np.bincount(cohort.person, ~np.isnan(column))
    return np.bincount(cohort.person, np.nan_to_num(column)) / np.where(counts, counts, np.nan)


def _pooled_sd(values: Array, positive: Array) -> float:
    squares = sum(len(side) * side.var() for side in (values[positive > 0], values[positive == 0]))
    return float(np.sqrt(squares / (len(values) - 2)))


def _group_difference(values: Array, positive: Array) -> Figures:
    groups = {"positive": values[positive > 0], "negative": values[positive == 0]}
    row = Figures()
    for name, own in groups.items():
        row |= {
            f"{name}_people": len(own),
            f"{name}_mean": own.mean(),
            f"{name}_sd": own.std(ddof=1),
        }
    pooled, difference = _pooled_sd(values, positive), row["positive_mean"] - row["negative_mean"]
    small_sample = 1 - 3 / (4 * (len(values) - 2) - 1)
    row["hedges_g"] = difference / pooled * small_sample if pooled > _CONSTANT else None
    return row | {"p": stats.mannwhitneyu(*groups.values()).pvalue if np.ptp(values) else 1.0}


def _correlation(values: Array, target: Array) -> Figures:
    row = {"people": len(values), "mean": values.mean(), "sd": values.std(ddof=1)}
    if min(values.std(), target.std()) < _CONSTANT:
        return row | {"r": None, "p": 1.0}
    r, p = stats.pearsonr(values, target)
    return row | {"r": r, "p": p}


def _adjusted(values: Array, target: Array, covariates: Sequence[Array]) -> Figures:
    """Estimate the effect with the covariates held equal: in pooled SDs, or as a partial r."""
    none: Figures = {"adjusted": None, "adjusted_interval": [None, None]}
    table = np.column_stack([values, target, np.ones(len(values)), *covariates])
    table = table[~np.isnan(table).any(axis=1)]
    pair, design = table[:, :2], table[:, 2:]
    if not covariates or len(table) < _MIN_PEOPLE:
        return none
    coefficients, _, rank, _ = np.linalg.lstsq(design, pair)
    # What the covariates leave of each gives the full regression's slope (Frisch and Waugh).
    own, of_target = (pair - design @ coefficients).T
    freedom = len(table) - rank - 1
    if freedom < 2 or min(own.std(), of_target.std()) < _CONSTANT:
        return none
    if target.dtype != bool:
        r = float(np.clip(np.corrcoef(own, of_target)[0, 1], _CONSTANT - 1, 1 - _CONSTANT))
        half = stats.norm.ppf(0.975) / np.sqrt(freedom - 1)
        ends = np.tanh([np.arctanh(r) - half, np.arctanh(r) + half])
        return {"adjusted": r, "adjusted_interval": ends.tolist()}
    pooled = _pooled_sd(*pair.T)
    if pooled < _CONSTANT:
        return none
    slope = own @ of_target / (of_target @ of_target)
    error = np.linalg.norm(own - slope * of_target) / np.linalg.norm(of_target) / np.sqrt(freedom)
    half = stats.t.ppf(0.975, freedom) * error
    ends = np.array([slope - half, slope + half]) / pooled
    return {"adjusted": float(slope / pooled), "adjusted_interval": ends.tolist()}
