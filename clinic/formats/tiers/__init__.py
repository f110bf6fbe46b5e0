"""Tiered annotations: Praat TextGrids and ELAN files."""
