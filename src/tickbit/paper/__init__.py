"""The paper's tables and figures, computed afresh from tickbit's public functions."""
