"""Predictions of the oscillation threshold, without simulation."""
