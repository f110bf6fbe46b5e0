"""Verbatim speech recognition, with a time for each word."""
