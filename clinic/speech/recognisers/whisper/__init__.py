"""OpenAI's Whisper, made to write verbatim. It also names languages, and serves live tagging."""
