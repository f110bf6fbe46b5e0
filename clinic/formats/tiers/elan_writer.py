"""Moved to `elan`."""

from clinic.formats.tiers.elan import write

__all__ = ["write"]
