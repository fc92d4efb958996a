"""Generated graphs by name: "demo", "Toy-3", "torus:side=50,seed=1"."""

import inspect
from contextlib import suppress

from tickbit.model import generators
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem

FAMILIES = [name for name in generators.__all__ if name != "toy"]

_SHORTHANDS = {"demo": "random:n=800,edges=19176,seed=1"} | {
    f"toy-{number}": f"toy:number={number}" for number in range(1, 6)
}


def is_recipe(text: str) -> bool:
    """Whether `text` names a generated graph."""
    return _split(text)[0] in generators.__all__


def generate(recipe: str) -> Problem:
    """The graph of a recipe, which is a family's name, a colon and its keyword arguments."""
    name, settings = _split(recipe)
    family = getattr(generators, name)
    keywords = dict(_keyword(setting) for setting in settings)
    if len(keywords) < len(settings):
        raise InputError("a setting is given twice")
    signature = inspect.signature(family)
    try:
        signature.bind_partial(**keywords)  # a misspelt name says more than a missing one
        signature.bind(**keywords)
    except TypeError as error:
        usage = ",".join(f"{parameter}=..." for parameter in signature.parameters)
        raise InputError(f"{error}; write {name}:{usage}") from None
    problem: Problem = family(**keywords)
    return problem


def _split(recipe: str) -> tuple[str, list[str]]:
    text = recipe.strip().lower()
    name, _, settings = _SHORTHANDS.get(text, text).partition(":")
    return name.strip(), [setting for setting in settings.split(",") if setting.strip()]


def _keyword(setting: str) -> tuple[str, object]:
    key, equals, value = (part.strip() for part in setting.partition("="))
    if not equals:
        raise InputError(f"settings are written name=value, not {setting!r}")
    for number in (int, float):
        with suppress(ValueError):
            return key, number(value)
    return key, value
