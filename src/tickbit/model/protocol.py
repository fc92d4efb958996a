"""The paper's test for oscillation (Sec. III.2) and ours, which simulation and theory share."""

CRITERION = 0.5  # a mean C(1) below this counts as oscillation
REBOUND = 0.02  # with a delay or a window: so does a mean C(k) that dips and then rises by more
BURN_IN = 0.2  # the share of the ticks left out of C(1); the paper's text omits this


def skipped_ticks(ticks: int, burn_in: float = BURN_IN) -> int:
    """How many ticks the burn-in leaves out."""
    return int(round(burn_in * ticks, 6))
