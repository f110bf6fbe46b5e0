"""WebVTT and SRT captions."""
