"""Makes text from a passenger or a file safe to print."""


def printable(text: str) -> str:
    """One line of the same length, in which nothing can move the cursor or change a setting."""
    return "".join(c if c.isprintable() else " " for c in text)
