"""Marking one fluency test: which words are answers, and what each counts as."""
