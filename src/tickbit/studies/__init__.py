"""Questions answered by many simulations: `measure` and `tune`."""
