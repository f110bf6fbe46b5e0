"""Forwards to `clinic.sheets.names`."""

from clinic.sheets.names import name_key, path_endings

__all__ = ["name_key", "path_endings"]
