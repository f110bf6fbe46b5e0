"""Pure functions from a tagged transcript to numbers. `catalogue` names and defines each."""
