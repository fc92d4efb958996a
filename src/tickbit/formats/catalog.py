"""Named graphs: G-set and the paper's toy graphs, pinned by their hashes."""

import csv
import os
from functools import cache
from importlib import resources
from pathlib import Path

from tickbit.model.errors import InputError

BASE_URL = (
    "https://raw.githubusercontent.com/nonizawa/sync-pbit-theory/"
    "79ff2ea80d008d182418d1314fe9fe82300fb626/"
)


@cache
def catalog() -> dict[str, dict[str, str]]:
    """The rows of catalog.csv, by the graph's name in lower case."""
    lines = (resources.files("tickbit.formats") / "catalog.csv").read_text("utf-8").splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    return {row["graph"].lower(): row for row in rows}


def best_known(sha256: str) -> float | None:
    """The best published cut of the file with this hash. Different graphs share a name."""
    cuts = (row["best_known"] for row in catalog().values() if row["sha256"] == sha256)
    return next((float(cut) for cut in cuts if cut), None)


def locate(name: str) -> Path:
    """The file of a named graph: in the folder TICKBIT_DATA, in the cache, or downloaded to it."""
    row = catalog()[name.lower()]
    file_name, url = f"{row['graph']}.txt", BASE_URL + row["path"]
    if (folder := os.environ.get("TICKBIT_DATA")) and (
        local := Path(folder, file_name).expanduser()
    ).is_file():
        return local

    import pooch  # slow to import

    cache_folder = Path(os.environ.get("TICKBIT_CACHE") or pooch.os_cache("tickbit")).expanduser()
    try:
        return Path(pooch.retrieve(url, f"sha256:{row['sha256']}", file_name, cache_folder))
    except ValueError:
        cause = "the download does not have the catalogued hash"
    except OSError as error:
        cause = f"the download failed ({type(error).__name__})"
    raise InputError(
        f"{cause}. Fetch {url} yourself, and save it as {cache_folder / file_name}, or as "
        f"{file_name} in the folder that TICKBIT_DATA names{f' ({folder})' if folder else ''}"
    )
