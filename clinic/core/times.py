"""Showing a moment of a recording to a reader."""


def clock(seconds: float) -> str:
    """Format a time as minutes and whole seconds: 65.8 is "1:05"."""
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"
