"""Stores analyses as JSON, and keeps the folders that commands write to."""
