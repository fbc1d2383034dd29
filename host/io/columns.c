#include "io/columns.h"

#include "base/error.h"
#include "base/interner.h"
#include "io/cells.h"
#include "relq/counts.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define NEXT "next_"

enum { KEY_BYTES = RELQ_MAX_LABEL_BYTES + 16, NEXT_BYTES = sizeof NEXT - 1 };

/* Lists have a space on both sides of each entry. */
static const struct {
    const char *name;
    const char *other_names; /* whole names that suggest the role */
    const char *other_words; /* the same, as any word of a name */
} roles[ROLE_TOTAL] = {
    [ROLE_ACTION] = {"action", "", ""},
    [ROLE_REWARD] = {"reward", "", ""},
    [ROLE_TERMINATED] = {"terminated",
                         " d term end ends ended is_end episode_end end_of_episode last is_last "
                         "final is_final game_over gameover mask masks discount discounts ",
                         " done dones isdone terminal terminals isterminal terminate terminated "
                         "terminateds termination terminations finished absorbing "},
    [ROLE_TRUNCATED] = {"truncated", " time_out time_limit timed_out ",
                        " timeout timeouts timelimit trunc truncate truncated truncateds "
                        "truncation truncations "},
    [ROLE_COUNT] = {"count",
                    " n nn num number cnt times w n_obs num_obs n_samples n_transitions "
                    "num_transitions multiplicity repeats ",
                    " count counts freq frequency weight weights visits occurrences "},
    [ROLE_PROBABILITY] = {"probability", " p pr ", " prob probs proba probability probabilities "},
    [ROLE_SCATTER] = {"reward_scatter", "", ""},
    [ROLE_STARTS] = {"starts", "", ""},
    [ROLE_GAMMA] = {"gamma", "", ""},
};

/* As in step_count and action_prob, which are not about how often a transition happens. */
static const char other_subjects[] = " step steps episode action log policy behavior behaviour ";

typedef struct {
    const table_row *header;
    column_plan *plan;
    relq_error *error;
    interner keys;
    uint32_t *column_of, *repeat_of; /* [key]: its first column, and a later one or 0 */
    bool *used;                      /* [column] */
} planner;

/* Names are compared in lower case, with spaces, hyphens and points read as underscores. */
static size_t make_key(table_cell name, char *key)
{
    name = cell_trimmed(name);
    size_t length = name.length < KEY_BYTES ? name.length : KEY_BYTES - 1;
    for (size_t i = 0; i < length; i++)
        key[i] = (char)(strchr(" -.\n", name.text[i]) ? '_' : tolower((unsigned char)name.text[i]));
    key[length] = '\0';
    return length;
}

static column_role role_named(const char *key)
{
    column_role role = 0;
    while (role < ROLE_TOTAL && strcmp(key, roles[role].name) != 0)
        role++;
    return role;
}

unsigned columns_score(const table_row *row)
{
    bool action = false, reward = false, next = false;
    for (uint32_t column = 0; column < row->count; column++) {
        char key[KEY_BYTES];
        make_key(row->cells[column], key);
        action |= role_named(key) == ROLE_ACTION;
        reward |= role_named(key) == ROLE_REWARD;
        next |= strncmp(key, NEXT, NEXT_BYTES) == 0;
    }
    return (unsigned)(action + reward + next);
}

static relq_status index_names(planner *work)
{
    for (uint32_t column = 0; column < work->header->count; column++) {
        char key[KEY_BYTES];
        size_t length = make_key(work->header->cells[column], key);
        uint32_t known = work->keys.count, number = interner_add(&work->keys, key, length);
        if (number == RELQ_NONE)
            return FAIL_MEMORY(work->error);
        (number == known ? work->column_of : work->repeat_of)[number] = column;
    }
    return RELQ_OK;
}

/* Gives RELQ_NONE if no column that is still free has the name. */
static relq_status claim(planner *work, const char *key, uint32_t *column)
{
    *column = RELQ_NONE;
    uint32_t number = interner_find(&work->keys, key, strlen(key));
    if (number == RELQ_NONE || work->used[work->column_of[number]])
        return RELQ_OK;
    if (work->repeat_of[number])
        return FAIL(work->error, RELQ_BAD_DATA, "columns %u and %u are both named '%.60s'",
                    work->column_of[number] + 1, work->repeat_of[number] + 1, key);
    *column = work->column_of[number];
    work->used[*column] = true;
    return RELQ_OK;
}

/* A variable may be called count or probability, but next_action does not make action one. */
static relq_status claim_variables(planner *work, arena *owner)
{
    column_plan *plan = work->plan;
    for (uint32_t column = 0; column < work->header->count; column++) {
        char twin[NEXT_BYTES + KEY_BYTES] = NEXT, *key = twin + NEXT_BYTES;
        table_cell name = cell_trimmed(work->header->cells[column]);
        if (!make_key(name, key) || work->used[column] || role_named(key) < ROLE_COUNT)
            continue;
        uint32_t v = plan->variable_count;
        TRY(claim(work, twin, &plan->next[v]));
        if (plan->next[v] == RELQ_NONE)
            continue;
        TRY(claim(work, key, &plan->state[v]));
        plan->names[plan->variable_count++] = arena_text(owner, name.text, name.length);
    }
    return owner->failed ? FAIL_MEMORY(work->error) : RELQ_OK;
}

static bool is_listed(const char *list, const char *word, size_t length)
{
    char entry[40];
    return length + 3 <= sizeof entry &&
           snprintf(entry, sizeof entry, " %.*s ", (int)length, word) > 2 && strstr(list, entry);
}

static bool has_word(const char *key, const char *list)
{
    for (size_t length; *key; key += length + (key[length] != '\0')) {
        length = strcspn(key, "_/?()");
        if (is_listed(list, key, length))
            return true;
    }
    return false;
}

/* A role that no column has, and that the name suggests; else ROLE_TOTAL. */
static column_role role_suggested(const column_plan *plan, const char *key)
{
    bool weighted =
        plan->role[ROLE_COUNT] != RELQ_NONE || plan->role[ROLE_PROBABILITY] != RELQ_NONE;
    column_role total = weighted || has_word(key, other_subjects) ? ROLE_COUNT : ROLE_TOTAL;
    for (column_role role = 0; role < total; role++)
        if (plan->role[role] == RELQ_NONE && (has_word(key, roles[role].other_words) ||
                                              is_listed(roles[role].other_names, key, strlen(key))))
            return role;
    return ROLE_TOTAL;
}

static relq_status check_unused(const planner *work, uint32_t column)
{
    char key[KEY_BYTES];
    const char *name = work->header->cells[column].text;
    size_t length = make_key(work->header->cells[column], key);
    if (strncmp(key, NEXT, NEXT_BYTES) == 0 && role_named(key + NEXT_BYTES) < ROLE_COUNT)
        return RELQ_OK;
    if (strncmp(key, "next", 4) == 0 || has_word(key, " next prime ") ||
        (length && key[length - 1] == '\''))
        return FAIL(work->error, RELQ_BAD_DATA,
                    "column %u (%.60s) looks like part of the next state, but has no twin; name "
                    "the two columns of a variable like 'x' and 'next_x'",
                    column + 1, name);
    column_role role = role_suggested(work->plan, key);
    if (role == ROLE_TOTAL)
        return RELQ_OK;
    return FAIL(work->error, RELQ_BAD_DATA,
                "column %u (%.60s) would be ignored; rename it '%s' if %s, or else remove it",
                column + 1, name, roles[role].name,
                role == ROLE_TERMINATED  ? "it marks real ends ('truncated' for time limits)"
                : role == ROLE_TRUNCATED ? "it marks time limits"
                : role == ROLE_COUNT     ? "it says how often the row happened"
                                         : "the table is a known model");
}

static relq_status fail_lacking(const planner *work, const char *what)
{
    char names[300] = "";
    size_t used = 0;
    for (uint32_t column = 0; column < work->header->count && used < sizeof names; column++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s'%.60s'", column ? ", " : "",
                                 work->header->cells[column].text);
    return FAIL(work->error, RELQ_BAD_DATA,
                "the header has no %s; it needs columns like x,action,next_x,reward,terminated, "
                "separated by commas, semicolons or tabs, and has %s%s",
                what, names, used < sizeof names ? "" : "...");
}

/* An export as it was written goes by position, so that its variables may have any names. */
static bool claim_export(planner *work)
{
    const table_cell *cells = work->header->cells;
    column_plan *plan = work->plan;
    uint32_t role[ROLE_TOTAL], end = work->header->count;
    memset(role, 0xff, sizeof role);
    for (column_role named; end && (named = role_named(cells[end - 1].text)) < ROLE_TOTAL;) {
        if (role[named] != RELQ_NONE)
            return false;
        role[named] = --end;
    }
    uint32_t count = end / 2;
    if (!count || end % 2 == 0 || role[ROLE_SCATTER] == RELQ_NONE ||
        role[ROLE_REWARD] == RELQ_NONE || role[ROLE_ACTION] != RELQ_NONE ||
        role_named(cells[count].text) != ROLE_ACTION ||
        (role[ROLE_COUNT] != RELQ_NONE && role[ROLE_PROBABILITY] != RELQ_NONE))
        return false;
    for (uint32_t v = 0; v < count; v++) {
        const char *twin = cells[count + 1 + v].text;
        plan->names[v] = cell_unguarded(cells[v]).text;
        if (strncmp(twin, NEXT, NEXT_BYTES) != 0 || strcmp(twin + NEXT_BYTES, plan->names[v]) != 0)
            return false;
        plan->state[v] = v;
        plan->next[v] = count + 1 + v;
    }
    role[ROLE_ACTION] = plan->variable_count = count;
    memcpy(plan->role, role, sizeof role);
    return true;
}

static relq_status assign(planner *work, arena *owner)
{
    column_plan *plan = work->plan;
    if (claim_export(work))
        return RELQ_OK;
    TRY(index_names(work));
    TRY(claim_variables(work, owner));
    for (column_role role = 0; role < ROLE_TOTAL; role++)
        TRY(claim(work, roles[role].name, &plan->role[role]));
    if (plan->role[ROLE_SCATTER] == RELQ_NONE)
        plan->role[ROLE_STARTS] = plan->role[ROLE_GAMMA] = RELQ_NONE;
    if (plan->role[ROLE_ACTION] == RELQ_NONE)
        return fail_lacking(work, "'action' column");
    if (plan->role[ROLE_REWARD] == RELQ_NONE)
        return fail_lacking(work, "'reward' column");
    if (!plan->variable_count)
        return fail_lacking(work, "state variable, which is a column with a 'next_' twin");
    if (plan->role[ROLE_COUNT] != RELQ_NONE && plan->role[ROLE_PROBABILITY] != RELQ_NONE)
        return FAIL(work->error, RELQ_BAD_DATA,
                    "there are both 'count' and 'probability' columns; keep 'count' for observed "
                    "data, or 'probability' for a known model");
    for (uint32_t column = 0; column < work->header->count; column++)
        if (!work->used[column])
            TRY(check_unused(work, column));
    return RELQ_OK;
}

relq_status columns_plan(const table_row *header, arena *owner, column_plan *plan,
                         relq_error *error)
{
    *plan = (column_plan){.names = ARENA_NEW(owner, const char *, header->count),
                          .state = ARENA_NEW(owner, uint32_t, header->count),
                          .next = ARENA_NEW(owner, uint32_t, header->count)};
    planner work = {.header = header,
                    .plan = plan,
                    .error = error,
                    .column_of = ARENA_NEW(owner, uint32_t, header->count),
                    .repeat_of = ARENA_NEW(owner, uint32_t, header->count),
                    .used = ARENA_NEW(owner, bool, header->count)};
    if (owner->failed)
        return FAIL_MEMORY(error);
    relq_status status = assign(&work, owner);
    interner_free(&work.keys);
    if (status == RELQ_BAD_DATA)
        error_prefix(error, "line %zu: ", header->line);
    return status;
}
