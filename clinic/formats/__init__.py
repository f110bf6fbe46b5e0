"""Reads and writes transcripts. Each format has a folder, with its reader beside its writer."""
