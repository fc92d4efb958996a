"""Which records may be saved, and the two calls that do it."""

import os
from pathlib import Path
from typing import Any

from tickbit.formats.archive import read_archive, write_archive
from tickbit.formats.source import naming, open_source

# A file names only the record, so a class may move. A field added later needs a default.
RECORDS = {
    "Advice": "tickbit.studies.tune",
    "Hardware": "tickbit.model.hardware",
    "Prediction": "tickbit.theory.predict",
    "Run": "tickbit.engine.run",
    "Solution": "tickbit.studies.solve",
    "Threshold": "tickbit.studies.measure",
    "WorkloadAdvice": "tickbit.studies.workload",
}


def save(obj: object, path: str | os.PathLike[str]) -> None:
    """Save a problem, a result with its seed and settings, or a list or dictionary of them.

    The file is replaced all at once or not at all. Its usual suffix is .tickbit.
    """
    write_archive(obj, path, RECORDS)


def load(path: str | os.PathLike[str]) -> Any:
    """What `save` stored, with read-only arrays. Nothing in the file is ever executed."""
    with naming(path):
        return read_archive(open_source(Path(path)), RECORDS)
