"""Many inputs in one command: finding them, running them, and the folder of results."""
