"""Reads and writes transcripts. Each format has a folder, with its reader beside its writer.

`dispatch` chooses the reader, and every reader builds a `document.Draft`. The other modules here,
and `labels/`, serve several formats.
"""
