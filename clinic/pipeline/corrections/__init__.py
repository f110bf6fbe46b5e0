"""A user's corrections: making an edit from a selection, and what follows from one."""
