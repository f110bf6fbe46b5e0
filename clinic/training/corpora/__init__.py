"""Readers of labelled corpora, for training and evaluation. Analysis never imports them."""
