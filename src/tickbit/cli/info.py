"""`tickbit info`."""

from collections.abc import Iterator
from typing import Any

from tickbit.cli.options import Json
from tickbit.cli.output import number, say_json, say_table
from tickbit.cli.source import DEFAULT_READING, Reading, Source


def info(source: Source, /, *, reading: Reading = DEFAULT_READING, json: Json = False) -> None:
    """Describe a problem: size, degrees, weights, components, scales and spectrum.

    Example: tickbit info demo
    """
    problem = reading.load(source)

    from tickbit.model.facts import facts_of  # these load SciPy, which --help must not
    from tickbit.theory import spectrum_ends

    facts = facts_of(problem) | {"spectrum": spectrum_ends(problem)}
    facts |= {name: getattr(problem.origin, name) for name in ("best_known", "sha256")}
    if json:
        say_json(facts)
    else:
        goal = f"{'maximum' if problem.maximize else 'minimum'} {problem.objective_name}"
        say_table([("goal", goal), *_rows(facts)])


def _rows(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "spins", number(facts["n"])
    yield "edges", number(facts["edges"])
    yield "degrees", _spread(facts["degrees"])
    weights = _spread(facts["weights"])
    if facts["edges"]:
        weights += "; integers" if facts["integer_weights"] else "; real"
        weights += f", {facts['negative_weights']:,} negative"
    yield "weights" if facts["kind"] == "maxcut" else "couplings J", weights
    if facts["kind"] != "maxcut":
        yield "fields h", _spread(facts["fields"])
        yield "energy offset", number(facts["offset"])
    parts = f" (largest {facts['largest_component']:,}, isolated spins {facts['isolated']:,})"
    yield "components", f"{facts['components']:,}{parts if facts['components'] > 1 else ''}"
    yield "scale s_J", number(facts["scale"])
    yield "I0 range", f"{number(facts['i0_min'])} to {number(facts['i0_max'])}"
    yield "spectrum of J", " to ".join(map(number, facts["spectrum"]))
    if facts["best_known"] is not None:
        yield "best known cut", number(facts["best_known"])


def _spread(spread: dict[str, float] | None) -> str:
    if spread is None:
        return "none"
    low, mean, high = (number(spread[name]) for name in ("min", "mean", "max"))
    return f"all {low}" if spread["min"] == spread["max"] else f"{low} to {high}, mean {mean}"
