"""The one way to write a count with its noun, so that no text says "1 words"."""


def counted(count: float, one: str, several: str = "") -> str:
    """Write a count with its noun, as in "1 repeat" and "2 repeats".

    `several` is needed unless it just adds an s. Both may go on to a verb, as in "word is" and
    "words are".
    """
    return f"{count:,.0f} {one if count == 1 else several or f'{one}s'}"
