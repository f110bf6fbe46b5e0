"""The tag scheme, the network and the incremental decoder."""
