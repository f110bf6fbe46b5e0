"""The reference screen, which needs no labels, and the classifier that a cohort's labels train."""
