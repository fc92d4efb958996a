"""Where a problem came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    """How `tickbit.read` got a problem.

    Attributes
    ----------
    name : str
        The file's name without its folder, or the name or recipe of the graph.
    summary : str
        One line that starts with the name and says how it was read: the format, the sense, the
        size, and what was merged or dropped.
    sha256 : str or None
        Of the file's bytes, after decompression. None for a generated graph.
    best_known : float or None
        The best published objective, if the hash is that of a catalogued file.
    """

    name: str
    summary: str
    sha256: str | None = None
    best_known: float | None = None
