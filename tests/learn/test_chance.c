#include "learn/chance.h"
#include "support/testing.h"

#define DRAWS 20000
/* Kolmogorov's bound for a level of 0.0001. */
#define CDF_MARGIN (2.23 / sqrt(DRAWS))

TEST(binomial_follows_its_distribution)
{
    static const double cases[][2] = {{5, 0.5}, {25, 0.1}, {60, 0.8}, {1000, 0.1}, {1000, 0.002}};
    chance source = chance_start(1, CHANCE_STEPS);
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        double n = cases[c][0], p = cases[c][1], seen[1001] = {0}, gap = 0, mass = pow(1 - p, n);
        for (int draw = 0; draw < DRAWS; draw++)
            seen[(int)chance_binomial(&source, n, p)]++;
        for (int k = 0; k <= n; k++) {
            gap += seen[k] / DRAWS - mass;
            assert_near(gap, 0, CDF_MARGIN);
            mass *= (n - k) / (k + 1) * p / (1 - p);
        }
    }
}

TEST(huge_binomial_is_normal_or_poisson)
{
    chance source = chance_start(2, CHANCE_STEPS);
    double n = 1e15, below_one_sd = 0, none = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        below_one_sd += chance_binomial(&source, n, 0.1) < 0.1 * n + sqrt(0.09 * n);
        none += chance_binomial(&source, n, 1 / n) == 0;
    }
    assert_near(below_one_sd / DRAWS, erfc(-M_SQRT1_2) / 2, CDF_MARGIN);
    assert_near(none / DRAWS, exp(-1), CDF_MARGIN);
    assert_near(chance_binomial(&source, n, 0), 0, 0);
    assert_near(chance_binomial(&source, n, 1), n, 0);
}

TEST(chi_squared_follows_its_distribution)
{
    chance source = chance_start(3, CHANCE_STEPS);
    const double below_two[] = {1, erf(1), 1 - exp(-1), erf(1) - M_2_SQRTPI * exp(-1),
                                1 - 2 * exp(-1)};
    for (size_t degrees = 0; degrees < COUNT_OF(below_two); degrees++) {
        double below = 0;
        for (int draw = 0; draw < DRAWS; draw++)
            below += chance_chi_squared(&source, (double)degrees) < 2;
        assert_near(below / DRAWS, below_two[degrees], CDF_MARGIN);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(binomial_follows_its_distribution),
                                       cmocka_unit_test(huge_binomial_is_normal_or_poisson),
                                       cmocka_unit_test(chi_squared_follows_its_distribution)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
