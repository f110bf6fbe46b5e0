"""Transcripts as people type them, in text and Word files."""
