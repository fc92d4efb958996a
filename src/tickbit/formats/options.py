"""What the user says about a file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields

from tickbit.model.checks import flag, one_of, whole_number
from tickbit.model.errors import InputError

KINDS = ("maxcut", "ising", "qubo")


@dataclass(frozen=True)
class Options:
    """The keywords of `read`. Messages spell them as the command line does."""

    format: str | None = None
    maximize: bool | None = None
    kind: str | None = None
    instance: int | None = None
    sum_repeats: bool = False
    columns: str | Sequence[str | int] | None = None
    decimal: str | None = None
    fields: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        flag("sum_repeats", self.sum_repeats)
        if self.maximize is not None:
            flag("maximize", self.maximize)
        if self.kind is not None:
            one_of("kind", self.kind, KINDS)
        if self.instance is not None:
            whole_number("instance", self.instance, 1)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}")

    def allow_only(self, what: str, *names: str) -> None:
        """Refuse an option that `what` would ignore."""
        for field in fields(self):
            given = getattr(self, field.name) is not field.default
            if given and field.name not in ("maximize", "kind", *names):
                raise InputError(f"--{field.name.replace('_', '-')} does not apply to {what}")

    def require(self, kind: str, maximize: bool | None = None) -> None:
        """Refuse options that contradict an input of this kind and, if it is fixed, sense."""
        if self.kind not in (None, kind):
            raise InputError(f"this is of kind {kind}, so --kind {self.kind} does not apply")
        if None not in (maximize, self.maximize) and self.maximize != maximize:
            sense = "maximised" if maximize else "minimised"
            raise InputError(f"this {kind} problem is always {sense}; leave out the sense")
