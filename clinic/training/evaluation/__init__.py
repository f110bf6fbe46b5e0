"""Scoring the tagger and the speech stage against human labels."""
