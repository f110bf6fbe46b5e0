"""Compares a speaker with a reference group, and with their own last visit."""
