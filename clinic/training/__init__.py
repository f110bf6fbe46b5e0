"""Trains the taggers, and scores them and the speech stage on labelled corpora."""
