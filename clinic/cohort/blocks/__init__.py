"""A speaker's words and sound as blocks of numbers, for the models that learn from them.

Nothing here is trained on a cohort, so a recording's numbers are the same in every fold. Stored
models depend on them: any change to what they are needs a new version of the model's format.
"""
