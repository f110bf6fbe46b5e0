"""Forwards to `clinic.sheets.visits`."""

from clinic.sheets.visits import SEXES, VisitRow, read_visit

__all__ = ["SEXES", "VisitRow", "read_visit"]
