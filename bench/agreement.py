"""Whether two independent runs give the same Q means and deviations, within Monte Carlo error."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# In standard errors. The root mean square is about 1 for runs that agree. The worst deviation gets
# more room, since its standard error is itself a noisy estimate where Q has a long tail.
RMS_LIMIT = 2.0
WORST_MEAN_LIMIT = 6.0
WORST_SD_LIMIT = 12.0


@dataclass(frozen=True)
class Moments:
    mean: NDArray[np.float64]  # [pair]
    sd: NDArray[np.float64]
    samples: int


@dataclass(frozen=True)
class Difference:
    rms: float
    worst: float


@dataclass(frozen=True)
class Agreement:
    mean: Difference
    sd: Difference
    agrees: bool


def compare(
    left: Moments, right: Moments, right_fourth_moment: NDArray[np.float64], solver_error: float
) -> Agreement:
    """Differences up to `solver_error`, in reward units, count for one standard error at most."""
    variance = left.sd**2 / left.samples + right.sd**2 / right.samples

    # A sample's deviation has the variance of its mean, times (kurtosis - 1) / 4.
    kurtosis = np.maximum(right_fourth_moment / np.maximum(right.sd, solver_error) ** 4, 3)

    def in_standard_errors(gap: NDArray[np.float64], noise: NDArray[np.float64]) -> Difference:
        z = np.abs(gap) / np.sqrt(noise + solver_error**2)
        return Difference(float(np.sqrt(np.mean(z**2))), float(z.max()))

    mean = in_standard_errors(left.mean - right.mean, variance)
    sd = in_standard_errors(left.sd - right.sd, variance * (kurtosis - 1) / 4)
    agrees = (
        mean.rms <= RMS_LIMIT
        and sd.rms <= RMS_LIMIT
        and mean.worst <= WORST_MEAN_LIMIT
        and sd.worst <= WORST_SD_LIMIT
    )
    return Agreement(mean, sd, agrees)
