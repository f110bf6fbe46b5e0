"""What clinic needs of the machine: its files, and downloaded models."""
