"""Writes results that can leave the clinic. docs/sharing.md says what is kept and what goes."""
