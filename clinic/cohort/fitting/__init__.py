"""Fitting and validating models on numbers. Nothing here knows of recordings or tables."""
