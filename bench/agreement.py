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


def moments_of(
    centre: NDArray[np.float64], power_sums: NDArray[np.float64], samples: int
) -> tuple[Moments, NDArray[np.float64]]:
    """From the sums of four powers of Q - centre. Also returns the fourth moment about the mean."""
    m1, m2, m3, m4 = power_sums / samples
    sd = np.sqrt(np.maximum(m2 - m1**2, 0) * samples / max(samples - 1, 1))
    return Moments(centre + m1, sd, samples), m4 - 4 * m3 * m1 + 6 * m2 * m1**2 - 3 * m1**4


def compare(
    left: Moments,
    right: Moments,
    right_fourth_moment: NDArray[np.float64],
    solver_error: float,
    moves_as_one: bool,
) -> Agreement:
    """Differences up to `solver_error`, in reward units, count for one standard error at most.

    In a task that never ends Q `moves_as_one`: all its errors share one draw, which no number of
    pairs averages out. Only the limit on the worst applies to that part.
    """
    # A short run often misses a long tail, so its own deviation cannot be trusted to be as large.
    variance = left.sd**2 / left.samples + np.maximum(left.sd, right.sd) ** 2 / right.samples

    # A sample's deviation has the variance of its mean, times (kurtosis - 1) / 4.
    kurtosis = np.maximum(right_fourth_moment / np.maximum(right.sd, solver_error) ** 4, 3)

    def in_standard_errors(gap: NDArray[np.float64], noise: NDArray[np.float64]) -> Difference:
        z = gap / np.sqrt(noise + solver_error**2)
        rms = z.std() if moves_as_one else np.sqrt(np.mean(z**2))
        return Difference(float(rms), float(np.abs(z).max()))

    mean = in_standard_errors(left.mean - right.mean, variance)
    sd = in_standard_errors(left.sd - right.sd, variance * (kurtosis - 1) / 4)
    agrees = (
        mean.rms <= RMS_LIMIT
        and sd.rms <= RMS_LIMIT
        and mean.worst <= WORST_MEAN_LIMIT
        and sd.worst <= WORST_SD_LIMIT
    )
    return Agreement(mean, sd, agrees)
