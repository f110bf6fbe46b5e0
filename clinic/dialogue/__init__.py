"""A conversation as sentences and questions, and who plays which role in it."""
