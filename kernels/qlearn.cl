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

/* `together`: a whole group serves the run. Each `member` takes every step, which spares them a
 * broadcast, and they share out the pull. */
INLINE void advance_run(table_launch launch, __global const char *world, __global float *tables,
                        __global float *visits, __global run_record *runs, u32 run, bool together,
                        u32 member)
{
    learning_record rules = launch.learning;
    __global float *table = tables + (size_t)run * launch.stride;
    run_record at = runs[run];
    random_stream stream = {splat_uint(at.stream[0]), splat_uint(at.stream[1]),
                            splat_uint(at.stream[2]), splat_uint(at.stream[3])};
    float sharpness = together ? pull_sharpness(rules, at.trial) : 0;
    for (u32 step = 0; step < rules.step_budget && at.trial < rules.trial_end; step++) {
        if (at.trial_step == 0) {
            at.state = draw_start(rules, world, run, at.trial);
            stream = stream_open(rules.seed, splat_uint(run), at.trial, STREAM_STEPS);
            sharpness = together ? pull_sharpness(rules, at.trial) : 0;
        }
        q_update update = take_step(launch, world, table, at.state, &stream);
        if (together) {
            __global vreal *strips = (__global vreal *)table;
            u32 count = launch.stride / LANES;
            team_sync();
            if (rules.squared)
                pull_strips(strips, member, count, update.value, sharpness, rules.log2_eta, true);
            else
                pull_strips(strips, member, count, update.value, sharpness, rules.log2_eta, false);
        }
        if (!together || update.entry / LANES % TEAM == member) {
            table[update.entry] = update.value;
            visits[(size_t)run * launch.stride + update.entry] += 1;
        }
        if (together)
            team_sync();
        bool ends = update.next == EPISODE_ENDS || at.trial_step + 1 == rules.trial_steps;
        at.trial_step = ends ? 0 : at.trial_step + 1;
        at.trial += ends;
        at.state = update.next;
        at.steps++;
    }
    at.stream[0] = first_lane(stream.a);
    at.stream[1] = first_lane(stream.b);
    at.stream[2] = first_lane(stream.c);
    at.stream[3] = first_lane(stream.counter);
    if (together)
        team_sync();
    if (member == 0)
        runs[run] = at;
}

/* One work-item a run. */
__kernel WHOLE_TEAM void learn_plain(TABLE_ARGUMENTS)
{
    u32 run = launch.first_item + (u32)get_global_id(0);
    if (run < launch.item_end)
        advance_run(launch, world, tables, visits, runs, run, false, 0);
}

/* One group a run, for trials from `pull_from` on. */
__kernel WHOLE_TEAM void learn_pulled(TABLE_ARGUMENTS)
{
    advance_run(launch, world, tables, visits, runs, launch.first_item + (u32)get_group_id(0), true,
                (u32)get_local_id(0));
}
