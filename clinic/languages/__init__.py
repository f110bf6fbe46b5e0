"""What clinic knows of each language that it can analyse."""
