#include "learn/training.h"

#include "base/clock.h"
#include "base/error.h"
#include "learn/episodes.h"

#include <math.h>
#include <string.h>

#define FIRST_CHECKPOINT 500U
#define CHECKPOINT_GROWTH 1.05
#define MAX_CHECKPOINTS 800U /* enough for any 64-bit number of steps */
#define REPORT_INTERVAL 4096U
/* Each pair is owed k tries of its own after k + 1 times this many steps a pair. So every pair is
 * tried for ever more, and neither bad luck nor a wrong abstraction can hide a better policy. */
#define AUDIT_STEPS 2.0
/* An audit changes every value, again and again; following that closely costs only time. */
#define AUDIT_UPDATES 32U

/* Found by bench/tune_transfer.c. */
training_knobs training_knobs_for(relq_learner_kind kind)
{
    static const training_knobs tuned[RELQ_LEARNER_KINDS] = {
        [RELQ_LEARNER_PLAIN] = {1, 0.048, 0.01, 1, 512},
        [RELQ_LEARNER_ABSTRACT] = {0.25, 0.048, 0.01, 1, 512},
        [RELQ_LEARNER_RULES] = {2, 0.048, 0.01, 1, 512},
        [RELQ_LEARNER_EFFECTS] = {0.25, 0.048, 0.01, 1, 512}};
    return tuned[kind];
}

training training_defaults(const relq_environment *environment, relq_learner_kind kind)
{
    uint64_t pairs = (uint64_t)environment->state_count * environment->actions.label_count;
    return (training){.environment = environment,
                      .knobs = training_knobs_for(kind),
                      .overrun = 2,
                      .least_steps = 10 * pairs,
                      .most_steps = 1000 * pairs};
}

typedef struct {
    const training *task;
    episodes run;
    grader judge;
    double seconds; /* spent on steps */
} trainee;

static relq_status step_until(trainee *pupil, uint64_t steps, relq_error *error)
{
    episodes *run = &pupil->run;
    const learner_settings *settings = &run->agent.settings;
    double pairs = (double)run->agent.state_count * run->agent.action_count;
    double highest_value = run->environment->reward_bound / (1 - settings->gamma);
    while (run->steps < steps) {
        double owed = (double)settings->own_tries + 1;
        if ((double)run->steps >= AUDIT_STEPS * pairs * (owed + 1)) {
            learner_audit(&run->agent, settings->own_tries + 1, highest_value);
            learner_pace(&run->agent, AUDIT_UPDATES);
        }
        if (run->steps % REPORT_INTERVAL == 0)
            TRY(progress_report(pupil->task->progress, "learning", pupil->task->fraction, error));
        if (!episodes_step(run))
            return FAIL_MEMORY(error);
    }
    return RELQ_OK;
}

static relq_status follow_curve(trainee *pupil, relq_checkpoint *curve, uint32_t *policy,
                                relq_training *result, relq_error *error)
{
    const training *task = pupil->task;
    for (uint64_t steps = FIRST_CHECKPOINT;;
         steps = (uint64_t)((double)steps * CHECKPOINT_GROWTH)) {
        double start = clock_seconds();
        TRY(step_until(pupil, steps, error));
        pupil->seconds += clock_seconds() - start;
        TRY(grader_grade(&pupil->judge, &pupil->run.agent, error));
        relq_checkpoint *point = &curve[result->checkpoint_count++];
        *point = (relq_checkpoint){steps, pupil->judge.value};
        if (point->value < task->target || !result->done) {
            result->done = point->value < task->target ? NULL : point;
            result->seconds = pupil->seconds + pupil->judge.planning_seconds;
            memcpy(policy, pupil->judge.belief.policy,
                   task->environment->state_count * sizeof *policy);
        }
        if (result->done ? steps >= task->least_steps &&
                               (double)steps >= task->overrun * (double)result->done->steps
                         : steps >= task->most_steps)
            return RELQ_OK;
    }
}

relq_status training_run(const training *task, relq_training *result, arena *owner,
                         relq_error *error)
{
    const relq_environment *environment = task->environment;
    const training_knobs *knobs = &task->knobs;
    double scale = environment->reward_bound;
    learner_settings settings = {.gamma = task->gamma,
                                 .optimism = knobs->optimism * scale,
                                 .threshold = knobs->threshold * scale,
                                 .updates_per_step = knobs->updates_per_step,
                                 .bonus = knobs->bonus * scale,
                                 .tries = knobs->tries};
    relq_checkpoint *curve = ARENA_NEW(owner, relq_checkpoint, MAX_CHECKPOINTS);
    uint32_t *policy = ARENA_NEW(owner, uint32_t, environment->state_count);
    *result = (relq_training){.curve = curve, .policy = policy};
    trainee pupil = {.task = task};
    bool ready = curve && policy && episodes_init(&pupil.run, environment, &settings, task->seed) &&
                 (!task->alike || episodes_share(&pupil.run, task->alike, knobs->tries)) &&
                 grader_init(&pupil.judge, environment, task->gamma, task->progress);
    relq_status status =
        ready ? follow_curve(&pupil, curve, policy, result, error) : FAIL_MEMORY(error);
    grader_free(&pupil.judge);
    episodes_free(&pupil.run);
    return status;
}
