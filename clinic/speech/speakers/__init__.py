"""Speaker diarisation: how many people spoke, and who said each word."""
