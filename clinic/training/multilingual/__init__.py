"""Taggers for languages with little labelled speech, which learn together and from English."""
