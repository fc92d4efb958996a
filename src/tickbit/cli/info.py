"""`tickbit info`."""

from tickbit.cli.options import Json
from tickbit.cli.output import number, say_json, say_table
from tickbit.cli.source import DEFAULT_READING, Reading, Source


def info(source: Source, /, *, reading: Reading = DEFAULT_READING, json: Json = False) -> None:
    """Describe a problem.

    Example: tickbit info demo
    """
    problem = reading.load(source)
    facts = {name: getattr(problem, name) for name in ("n", "edges", "scale", "i0_min", "i0_max")}
    if json:
        say_json(facts, kind=problem.kind, maximize=problem.maximize)
    else:
        say_table((name, number(value)) for name, value in facts.items())
