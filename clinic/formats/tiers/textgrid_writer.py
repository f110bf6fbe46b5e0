"""Moved to `textgrid`."""

from clinic.formats.tiers.textgrid import write

__all__ = ["write"]
