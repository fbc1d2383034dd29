/* One-step Q-learning, many independent runs at once. A run's draws depend on the seed, the run and
 * the trial alone, so runs with and without NRL share them, and a launch may end at any step. */
#include "kernels/nrl.h"
#include "kernels/random.h"

/* Steps follow one another, so a run uses one lane of its stream. */
INLINE u32 next_word(random_stream *stream)
{
    vuint words = stream_next(stream);
    return first_lane(words);
}

INLINE u32 scale_word(u32 word, u32 bound)
{
    return (u32)((u64)word * bound >> 32);
}

INLINE outcome_record draw_outcome(__global const outcome_record *outcomes, u32 first, u32 end,
                                   u32 word)
{
    for (u32 count = end - first; count > 1; count -= count / 2)
        first += outcomes[first + count / 2 - 1].up_to < word ? count / 2 : 0;
    return outcomes[first];
}

/* NaN loses every comparison. */
INLINE float best_value(__global const float *row, u32 action_count)
{
    float best = -INFINITY;
    for (u32 action = 0; action < action_count; action++)
        best = row[action] > best ? row[action] : best;
    return best;
}

/* One of the choices with the highest value, each as likely as the others. */
INLINE u32 greedy_choice(__global const float *row, __global const choice_record *choices,
                         u32 first, u32 end, u32 word)
{
    float best = -INFINITY;
    u32 ties = 0, chosen = first;
    for (u32 choice = first; choice < end; choice++) {
        float q = row[choices[choice].action];
        ties = q > best ? 1 : ties + (q == best);
        chosen = q > best ? choice : chosen;
        best = q > best ? q : best;
    }
    for (u32 skip = scale_word(word, ties); skip > 0;)
        skip -= row[choices[++chosen].action] == best;
    return chosen;
}

typedef struct {
    u32 entry, next;
    float value;
} q_update;

INLINE q_update take_step(table_launch launch, __global const char *world,
                          __global const float *table, u32 state, random_stream *stream)
{
    learning_record rules = launch.learning;
    __global const u32 *first_choice = (__global const u32 *)world;
    __global const choice_record *choices =
        (__global const choice_record *)(world + rules.choices_at);
    u32 first = first_choice[state], end = first_choice[state + 1];
    u32 row = state * launch.action_count;

    bool explores = next_word(stream) >> 1 < rules.explore_below;
    u32 word = next_word(stream);
    u32 choice = explores ? first + scale_word(word, end - first)
                          : greedy_choice(table + row, choices, first, end, word);
    outcome_record drawn = draw_outcome(
        (__global const outcome_record *)(world + rules.outcomes_at), choices[choice].first_outcome,
        choices[choice + 1].first_outcome, next_word(stream));
    float target = drawn.reward;
    if (drawn.reward_sd > 0) {
        normal_pair normals = stream_normals(stream);
        target += drawn.reward_sd * first_lane(normals.first);
    }
    if (drawn.next != EPISODE_ENDS)
        target += rules.gamma *
                  best_value(table + (size_t)drawn.next * launch.action_count, launch.action_count);
    q_update update = {row + choices[choice].action, drawn.next, 0};
    update.value = table[update.entry] + rules.alpha * (target - table[update.entry]);
    return update;
}

INLINE u32 draw_start(learning_record rules, __global const char *world, u32 run, u32 trial)
{
    random_stream stream =
        stream_open(rules.seed, splat_uint(run), trial / rules.start_every, STREAM_STARTS);
    return draw_outcome((__global const outcome_record *)(world + rules.outcomes_at),
                        rules.first_start, rules.start_end, next_word(&stream))
        .next;
}

/* A run in hand. */
typedef struct {
    u32 number;
    __global float *table, *visits;
    run_record at;
    random_stream stream;
} run_cursor;

INLINE run_cursor resume_run(table_launch launch, __global float *tables, __global float *visits,
                             run_record at, u32 number)
{
    size_t first = (size_t)number * launch.stride;
    run_cursor run;
    run.number = number;
    run.table = tables + first;
    run.visits = visits + first;
    run.at = at;
    random_stream stream = {splat_uint(at.stream[0]), splat_uint(at.stream[1]),
                            splat_uint(at.stream[2]), splat_uint(at.stream[3])};
    run.stream = stream;
    return run;
}

INLINE run_record suspend_run(run_cursor run)
{
    run.at.stream[0] = first_lane(run.stream.a);
    run.at.stream[1] = first_lane(run.stream.b);
    run.at.stream[2] = first_lane(run.stream.c);
    run.at.stream[3] = first_lane(run.stream.counter);
    return run.at;
}

/* Moves the run on, but leaves its table as it is. */
INLINE q_update next_update(table_launch launch, __global const char *world, run_cursor *run)
{
    learning_record rules = launch.learning;
    if (run->at.trial_step == 0) {
        run->at.state = draw_start(rules, world, run->number, run->at.trial);
        run->stream = stream_open(rules.seed, splat_uint(run->number), run->at.trial, STREAM_STEPS);
    }
    q_update update = take_step(launch, world, run->table, run->at.state, &run->stream);
    bool ends = update.next == EPISODE_ENDS || run->at.trial_step + 1 == rules.trial_steps;
    run->at.trial_step = ends ? 0 : run->at.trial_step + 1;
    run->at.trial += ends;
    run->at.state = update.next;
    run->at.steps++;
    return update;
}

INLINE void store_update(const run_cursor *run, q_update update)
{
    run->table[update.entry] = update.value;
    run->visits[update.entry] += 1;
}

/* One work-item a run. */
__kernel WHOLE_TEAM void learn_plain(TABLE_ARGUMENTS)
{
    u32 number = launch.first_item + (u32)get_global_id(0);
    if (number >= launch.item_end)
        return;
    learning_record rules = launch.learning;
    run_cursor run = resume_run(launch, tables, visits, runs[number], number);
    for (u32 step = 0; step < rules.step_budget && run.at.trial < rules.trial_end; step++)
        store_update(&run, next_update(launch, world, &run));
    runs[number] = suspend_run(run);
}

/* One group a run, for trials from `pull_from` on. Each member takes every step, which spares them
 * a broadcast, and they share out the pull. */
__kernel WHOLE_TEAM void learn_pulled(TABLE_ARGUMENTS)
{
    u32 number = launch.first_item + (u32)get_group_id(0), member = (u32)get_local_id(0);
    learning_record rules = launch.learning;
    run_cursor run = resume_run(launch, tables, visits, runs[number], number);
    __global vreal *strips = (__global vreal *)run.table;
    u32 count = launch.stride / LANES;
    float sharpness = 0;
    for (u32 step = 0; step < rules.step_budget && run.at.trial < rules.trial_end; step++) {
        if (step == 0 || run.at.trial_step == 0)
            sharpness = pull_sharpness(rules, run.at.trial);
        q_update update = next_update(launch, world, &run);
        team_sync();
        if (rules.squared)
            pull_strips(strips, member, count, update.value, sharpness, rules.log2_eta, true);
        else
            pull_strips(strips, member, count, update.value, sharpness, rules.log2_eta, false);
        if (update.entry / LANES % TEAM == member)
            store_update(&run, update);
        team_sync();
    }
    team_sync();
    if (member == 0)
        runs[number] = suspend_run(run);
}
