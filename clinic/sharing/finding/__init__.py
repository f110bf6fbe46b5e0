"""Finds the words that could identify someone: names, addresses, numbers and dates."""
