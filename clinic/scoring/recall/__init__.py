"""Marking what a patient recalls of a word list or a story, and sees in a picture."""
