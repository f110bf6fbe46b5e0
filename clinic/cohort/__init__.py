"""Trains, validates and applies a model on a labelled cohort."""
