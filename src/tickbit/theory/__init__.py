"""The paper's theory, equation by equation, and a more accurate predictor. No simulation."""

from tickbit.theory.dynamic import predicted_c1, predicted_rebound
from tickbit.theory.gains import exact_gain, gaussian_gain
from tickbit.theory.linear import Modes, asymptotic_threshold, boundary, log_growth, modes
from tickbit.theory.meanfield import fixed_point, jacobian, mean_field_map
from tickbit.theory.norm import finite_time_norm, norm_threshold
from tickbit.theory.settings import published_scale
from tickbit.theory.spectrum import spectrum_ends

__all__ = [
    "Modes",
    "asymptotic_threshold",
    "boundary",
    "exact_gain",
    "finite_time_norm",
    "fixed_point",
    "gaussian_gain",
    "jacobian",
    "log_growth",
    "mean_field_map",
    "modes",
    "norm_threshold",
    "predicted_c1",
    "predicted_rebound",
    "published_scale",
    "spectrum_ends",
]
