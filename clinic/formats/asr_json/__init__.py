"""The JSON that Whisper and the cloud recognisers write."""
