/* Small models written out in a test, and one device for all of a program's analyses. */
#ifndef RELQ_TESTS_MODELS_H
#define RELQ_TESTS_MODELS_H

#include "relq/analysis.h"

/* States are numbers: state n is x = n / y_values, y = n % y_values. */
typedef struct {
    relq_builder *builder;
    int y_values;
} sketch;

#define ENDS (-1)

sketch sketch_begin(int y_values);
void sketch_add(sketch model, int state, int action, int next, double count, double reward);
relq_counts *sketch_finish(sketch model, bool known_model);

relq_counts *taxi_counts(uint32_t size, uint64_t visits, uint64_t seed);

/* Each pair leads to `successors` random states, `visits` times in all. */
relq_counts *random_counts(int states, int actions, int successors, int visits, double end_chance,
                           double reward_noise, uint64_t seed);

/* Uniform in (0, 1). */
double uniform(uint64_t *state);

/* The one that RELQ_TEST_DEVICE names, else the best. */
relq_device *shared_device(void);
/* A cmocka group teardown. */
int close_shared_device(void **cmocka_state);

/* Fails the test if the analysis fails. */
relq_analysis *analyzed(const relq_counts *counts, const relq_analysis_settings *settings);

#endif
