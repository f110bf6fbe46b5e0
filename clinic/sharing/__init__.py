"""Writes results that can leave the clinic. See docs/researcher/sharing.md for what is kept."""
