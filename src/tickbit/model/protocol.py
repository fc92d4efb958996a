"""The paper's test for oscillation (Sec. III.2), which simulation and theory share."""

CRITERION = 0.5  # a mean C(1) below this counts as oscillation
BURN_IN = 0.2  # the share of the ticks left out of C(1); the paper's text omits this


def skipped_ticks(ticks: int, burn_in: float = BURN_IN) -> int:
    """How many ticks the burn-in leaves out."""
    return int(round(burn_in * ticks, 6))
