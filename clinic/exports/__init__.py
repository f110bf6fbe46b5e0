"""The tables and other files in which results leave clinic."""
