"""From a recording to a transcript: decoding, voice activity, recognition, times and speakers."""
