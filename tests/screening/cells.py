"""Screens and change tests on rows that a test writes as cells of features.csv."""

from clinic.measures.row import FeatureRow
from clinic.screening.screen import screen_speaker


def parsed(rows):
    return [FeatureRow.parse(cells) for cells in rows]


def screen_against(reference, cells):
    return screen_speaker(FeatureRow.parse(cells), reference)
