"""Prints wilcoxon.txt. A line is SciPy's two one-sided p-values, then the differences."""

import numpy as np
from scipy.stats import wilcoxon

chance = np.random.default_rng(1)
for count in (2, 5, 8, 13, 14, 30, 50, 51, 120):
    untied = chance.permutation(np.arange(1, count + 1)) * chance.choice([-1, 1, 1], count)
    tied = chance.choice([-3, -2, -1, 1, 1, 2, 2, 3], count)
    for differences in (
        untied,
        abs(untied),
        tied,
        np.append(tied[1:], 0),
        np.append(untied[1:], 0),
    ):
        p_values = [wilcoxon(differences, alternative=side).pvalue for side in ("less", "greater")]
        print(*(f"{p:.12g}" for p in p_values), *differences)
