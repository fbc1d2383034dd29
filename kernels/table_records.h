/* What the host and the Q-table kernels share. A table is [state][action] in float32, with NaN
 * where there is no entry; the tables of the runs lie one after another. */
#ifndef RELQ_KERNELS_TABLE_RECORDS_H
#define RELQ_KERNELS_TABLE_RECORDS_H

#include "kernels/records.h"

/* A table's stride is a multiple of this, and as many values may be read past the last table. */
#define TABLE_PADDING 16U
#define EPISODE_ENDS 0xFFFFFFFFU
enum { STREAM_STARTS = 16, STREAM_STEPS };

/* An available action. The next one's first outcome closes its own. */
typedef struct {
    u32 action, first_outcome;
} choice_record;

/* An outcome, or a start. The first whose `up_to` is at least a random word is drawn. */
typedef struct {
    u32 up_to, next;
    float reward, reward_sd;
} outcome_record;

/* Where a run stands between launches. It begins as zeros. */
typedef struct {
    u64 steps;
    u32 trial, trial_step, state;
    u32 stream[4];
    u32 unused;
} run_record;

typedef struct {
    u64 seed;
    u64 choices_at, outcomes_at; /* in bytes; the world begins with u32 first_choice[state + 1] */
    u32 first_start, start_end;  /* among the outcomes */
    u32 trial_end, step_budget;  /* a launch stops at either */
    u32 trial_steps, start_every;
    u32 explore_below; /* epsilon times 2^31 */
    float alpha, gamma;
    u32 pull_from, squared; /* NRL's first trial, from 0, and its kernel */
    float log2_eta, sigma, log2_decay, sigma_end;
    u32 unused;
} learning_record;

/* The relevance is the sum of these `total`s over the sum of the `weight`s. */
typedef struct {
    float total, weight;
} line_sum;

enum { VISITS_UNKNOWN, VISITS_MASK, VISITS_WEIGH };

/* A table is cut into rows of `width` values. A bundle is a list of rows, and each of its columns
 * is one line. Either the bundles are listed, as u32 first[bundle + 1] and then the rows, or each
 * is the next `length` rows. */
typedef struct {
    u32 listed_at; /* in words of the `lines` buffer, after the sums; 0 if they are not listed */
    u32 bundle_count, length, width;
    u32 items_a_table;
    u32 of_ranks, use_of_visits;
    u32 unused;
} lines_record;

typedef struct {
    learning_record learning;
    lines_record lines;
    u32 stride, action_count, state_count, table_count;
    u32 first_item, item_end;
    u32 share; /* of strips or entries, for one work-item */
    u32 unused;
} table_launch;

#endif
