/* Tunes one kind of learner for `transfer`, by the same search for every kind: from the settings in
 * force, moves one knob a rung up or down for as long as that saves steps.
 *
 *     cmake --build build --target tune_transfer && build/tune_transfer plain abstraction.json */
#include "learn/training.h"
#include "transfer/pools.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* `transfer` counts its maps from 1. */
enum { FIRST_MAP = 1001, MAPS = 16, SIZE = 15 };
enum { TRIES, OPTIMISM, BONUS, THRESHOLD, UPDATES, KNOBS };

/* The updates stop where one map's experiment would take too long. */
static const struct {
    double least, most, factor;
} ladders[KNOBS] = {{1, 8, 2}, {0.1, 100, 2}, {0.01, 1, 1.25}, {0.001, 1, 2}, {16, 1024, 2}};

static relq_error error;

static void require(relq_status status)
{
    if (status == RELQ_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* The geometric mean over the maps, or infinity once it cannot be under `to_beat`. */
static double steps_needed(const relq_abstraction *abstraction, relq_learner_kind kind,
                           const double *knobs, double to_beat)
{
    relq_transfer_settings settings = relq_transfer_defaults();
    double logs = 0;
    for (int map = 0; map < MAPS && isfinite(logs); map++) {
        relq_environment *taxi;
        arena owner = {0};
        pools alike;
        relq_training result;
        require(relq_environment_taxi(SIZE, FIRST_MAP + (uint64_t)map, false, &taxi, &error));
        require(pools_build(taxi, abstraction, kind, &alike, &owner, &error));
        training task = training_defaults(taxi, kind);
        require(grader_optimal_value(taxi, settings.gamma, NULL, &task.target, &error));
        task.target -= settings.margin;
        task.alike = kind == RELQ_LEARNER_PLAIN ? NULL : &alike;
        task.knobs = (training_knobs){knobs[OPTIMISM], knobs[BONUS], knobs[THRESHOLD],
                                      (uint32_t)knobs[TRIES], (uint32_t)knobs[UPDATES]};
        task.gamma = settings.gamma;
        task.seed = (uint64_t)map;
        task.overrun = 1.3;
        task.least_steps = 0;
        task.most_steps = (uint64_t)fmin(3 * to_beat, 1e6);
        require(training_run(&task, &result, &owner, &error));
        logs += result.done ? log((double)result.done->steps) : INFINITY;
        if (map == 5 && exp(logs / 6) > 1.25 * to_beat)
            logs = INFINITY;
        arena_free(&owner);
        relq_environment_free(taxi);
    }
    printf("tries %g, optimism %g, bonus %.3g, threshold %g, updates %g: %.0f steps\n",
           knobs[TRIES], knobs[OPTIMISM], knobs[BONUS], knobs[THRESHOLD], knobs[UPDATES],
           exp(logs / MAPS));
    fflush(stdout);
    return exp(logs / MAPS);
}

static void climb(const relq_abstraction *abstraction, relq_learner_kind kind)
{
    training_knobs start = training_knobs_for(kind);
    double knobs[KNOBS] = {start.tries, start.optimism, start.bonus, start.threshold,
                           start.updates_per_step};
    double best = steps_needed(abstraction, kind, knobs, INFINITY);
    for (int move = 0, failures = 0; failures < 2 * KNOBS;) {
        int knob = move / 2 % KNOBS;
        double before = knobs[knob], steps = INFINITY;
        knobs[knob] = move % 2 ? before / ladders[knob].factor : before * ladders[knob].factor;
        if (knobs[knob] >= ladders[knob].least && knobs[knob] <= ladders[knob].most)
            steps = steps_needed(abstraction, kind, knobs, best);
        if (steps < best) {
            best = steps;
            failures = 0;
        } else {
            knobs[knob] = before;
            failures++;
            move++;
        }
    }
    printf("best: %.0f steps\n", best);
}

int main(int argc, char **argv)
{
    for (relq_learner_kind kind = 0; kind < RELQ_LEARNER_KINDS && argc == 3; kind++) {
        if (strcmp(argv[1], relq_learner_name(kind)) != 0)
            continue;
        relq_abstraction *abstraction;
        require(relq_abstraction_load(argv[2], &abstraction, &error));
        climb(abstraction, kind);
        relq_abstraction_free(abstraction);
        return EXIT_SUCCESS;
    }
    fputs("Usage: tune_transfer plain|abstract|rules|effects abstraction.json\n", stderr);
    return 2;
}
