"""The settings of a sweep as a TOML file."""

import difflib
import inspect
import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tickbit.formats.axes import AXES, HARDWARE_AXES, axis_values
from tickbit.formats.read import read
from tickbit.formats.source import naming
from tickbit.model.errors import InputError
from tickbit.model.hardware import Hardware
from tickbit.model.problem import Problem

_SINGLE = "replicas", "loss", "reference", "seed", "out", "threads", "device"
_KEYS = "problems", *AXES, "hardware", *_SINGLE
_PROBLEM_KEYS = "name", *inspect.signature(read).parameters


def read_sweep(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keywords of `sweep` in a TOML file: `tb.sweep(**tb.read_sweep("plan.toml"))`.

    The problems and schedules that it names are read too. Its paths start from its own folder.
    """
    folder = Path(path).parent
    with naming(path):
        try:
            plan = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError("a TOML file must be saved as UTF-8") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"this is not valid TOML: {error}") from None
        _require_keys(plan, _KEYS, "a sweep")
        if isinstance(plan.get("hardware"), dict):  # [hardware] only groups axes
            _require_keys(axes := plan.pop("hardware"), HARDWARE_AXES, "[hardware]")
            if twice := axes.keys() & plan.keys():
                raise InputError(f"{min(twice)} is set both in [hardware] and above it")
            plan |= axes
        return {key: _value(key, value, folder) for key, value in plan.items()}


def _value(key: str, value: Any, folder: Path) -> Any:
    entries = value if isinstance(value, list) else [value]
    if key in AXES:
        return axis_values(key, value, folder)
    if key == "problems":
        return [_problem(entry, folder) for entry in entries]
    if key == "hardware":
        return [_hardware(entry) for entry in entries]
    return folder / Path(_text(key, value)).expanduser() if key == "out" else value


def _problem(entry: object, folder: Path) -> Problem:
    options: dict[str, Any] = dict(entry) if isinstance(entry, dict) else {"source": entry}
    _require_keys(options, _PROBLEM_KEYS, "a problem")
    source, name = _text("a problem's source", options.pop("source", None)), options.pop("name", "")
    if "fields" in options:
        options["fields"] = folder / _text("fields", options["fields"])
    # A file in the working folder must not stand in for one that is missing beside the plan.
    is_file = os.path.isfile(folder / source) or os.path.isfile(source)  # noqa: PTH113
    problem = read(folder / source if is_file else source, **options)
    assert problem.origin
    return replace(problem, origin=replace(problem.origin, name=str(name))) if name else problem


def _hardware(entry: object) -> Hardware:
    if not isinstance(entry, dict):
        raise InputError(f"hardware takes tables such as {{ delay = 2 }}, not {entry!r:.60}")
    _require_keys(entry, HARDWARE_AXES, "[[hardware]]")
    return Hardware(**{key: value for key, value in entry.items() if value != "none"})


def _text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f"{name} must be a name in quotes, not {value!r:.60}")
    return value


def _require_keys(table: Mapping[str, object], known: Collection[str], owner: str) -> None:
    for key in table:
        if key in known:
            continue
        if key in _KEYS:
            hint = "put it above the first [table]"
        elif close := difflib.get_close_matches(key.lower(), known, 1):
            hint = f"did you mean {close[0]}?"
        else:
            hint = f"the keys are {', '.join(known)}"
        raise InputError(f"{key!r:.60} is not a setting of {owner}; {hint}")
