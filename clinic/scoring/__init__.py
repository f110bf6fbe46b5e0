"""Finds a visit's spoken tests, marks their answers, and compares the scores with norms."""
