"""The paper's theory, equation by equation, and a more accurate predictor. No simulation."""

from tickbit.theory.gains import exact_gain, gaussian_gain, published_scale
from tickbit.theory.linear import Modes, asymptotic_threshold, boundary, log_growth, modes
from tickbit.theory.spectrum import spectrum_ends

__all__ = [
    "Modes",
    "asymptotic_threshold",
    "boundary",
    "exact_gain",
    "gaussian_gain",
    "log_growth",
    "modes",
    "published_scale",
    "spectrum_ends",
]
