"""The way from files to an analysis, shared by the command, the app and the library."""
