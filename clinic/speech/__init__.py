"""Turn a recording into a transcript: voice activity, recognition, times and speakers.

A frame is 20 ms throughout. A constant that names no source is this project's own choice, and
docs/researcher/speech.md has the accuracy that they give together.
"""
