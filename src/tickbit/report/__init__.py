"""Plots and self-contained HTML pages. Importing this package loads no numerical library."""
