"""Find the tests that were given in a visit, from the examiner's instructions."""
