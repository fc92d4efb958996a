"""Saving and loading problems and results, without pickle."""

from tickbit.storage.records import load, save

__all__ = ["load", "save"]
