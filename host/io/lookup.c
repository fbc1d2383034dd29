#include "io/lookup.h"

#include "base/error.h"
#include "model/counts.h"

#include <stdlib.h>
#include <string.h>

static relq_status remember(spelling_cache *cache, const char *key, size_t length, uint32_t meaning,
                            relq_error *error)
{
    uint32_t number = interner_add(&cache->spellings, key, length);
    if (number == RELQ_NONE || !ARRAY_RESERVE(cache->meanings, cache->capacity, (size_t)number + 1))
        return FAIL_MEMORY(error);
    cache->meanings[number] = meaning;
    return RELQ_OK;
}

static bool recall(const spelling_cache *cache, const char *key, size_t length, uint32_t *meaning)
{
    uint32_t number = interner_find(&cache->spellings, key, length);
    if (number != RELQ_NONE)
        *meaning = cache->meanings[number];
    return number != RELQ_NONE;
}

static void forget(spelling_cache *cache)
{
    interner_free(&cache->spellings);
    free(cache->meanings);
}

static relq_status work_out_state(label_lookup *lookup, const table_row *row,
                                  const uint32_t *columns, bool may_be_absent, uint32_t *state)
{
    relq_error *error = lookup->cells->error;
    *state = RELQ_NONE;
    for (uint32_t v = 0; may_be_absent && v < lookup->variable_count; v++)
        if (!cell_is_literal(lookup->cells, row, columns[v]) &&
            cell_is_missing(row->cells[columns[v]], !lookup->cells->export))
            return RELQ_OK;
    if (!ARRAY_RESERVE(lookup->labels, lookup->label_capacity, lookup->variable_count))
        return FAIL_MEMORY(error);
    for (uint32_t v = 0; v < lookup->variable_count; v++) {
        char buffer[DECIMAL_TEXT_BYTES];
        table_cell label;
        TRY(cell_label(lookup->cells, row, columns[v], buffer, &label));
        TRY(cell_blame(lookup->cells, row, columns[v],
                       relq_builder_label(lookup->builder, v, label.text, label.length,
                                          &lookup->labels[v], error)));
    }
    return relq_builder_state(lookup->builder, lookup->labels, state, error);
}

/* The cells with their zero bytes, end to end; NULL when out of memory. */
static const char *join_cells(label_lookup *lookup, const table_row *row, const uint32_t *columns,
                              size_t *length)
{
    const char *first = row->cells[columns[0]].text;
    bool adjacent = true;
    size_t total = 0;
    for (uint32_t v = 0; v < lookup->variable_count; v++) {
        adjacent &= columns[v] == columns[0] + v;
        total += row->cells[columns[v]].length + 1;
    }
    *length = total;
    if (adjacent)
        return first;
    if (!ARRAY_RESERVE(lookup->key, lookup->key_capacity, total))
        return NULL;
    char *out = lookup->key;
    for (uint32_t v = 0; v < lookup->variable_count; v++)
        for (const char *in = row->cells[columns[v]].text; (*out++ = *in) != '\0'; in++)
            continue;
    return lookup->key;
}

relq_status lookup_state(label_lookup *lookup, const table_row *row, const uint32_t *columns,
                         bool may_be_absent, uint32_t *state)
{
    /* The cache goes by the text alone, without its quotes. */
    for (uint32_t v = 0; lookup->cells->export && v < lookup->variable_count; v++)
        if (row->quoted[columns[v]])
            return work_out_state(lookup, row, columns, may_be_absent, state);
    spelling_cache *cache = may_be_absent ? &lookup->last_states : &lookup->states;
    size_t length;
    const char *key = join_cells(lookup, row, columns, &length);
    if (!key)
        return FAIL_MEMORY(lookup->cells->error);
    if (recall(cache, key, length, state))
        return RELQ_OK;
    TRY(work_out_state(lookup, row, columns, may_be_absent, state));
    return remember(cache, key, length, *state, lookup->cells->error);
}

relq_status lookup_action(label_lookup *lookup, const table_row *row, uint32_t column,
                          uint32_t *action)
{
    table_cell cell = row->cells[column], label;
    bool literal = cell_is_literal(lookup->cells, row, column);
    if (!literal && recall(&lookup->actions, cell.text, cell.length, action))
        return RELQ_OK;
    relq_error *error = lookup->cells->error;
    char buffer[DECIMAL_TEXT_BYTES];
    TRY(cell_label(lookup->cells, row, column, buffer, &label));
    TRY(cell_blame(lookup->cells, row, column,
                   relq_builder_action(lookup->builder, label.text, label.length, action, error)));
    return literal ? RELQ_OK : remember(&lookup->actions, cell.text, cell.length, *action, error);
}

relq_status lookup_finished_state(label_lookup *lookup, const relq_counts *counts,
                                  uint32_t finished, uint32_t *state)
{
    relq_error *error = lookup->cells->error;
    for (uint32_t v = 0; v < lookup->variable_count; v++) {
        const char *label = counts->variables[v].labels[counts_state(counts, finished)[v]];
        TRY(relq_builder_label(lookup->builder, v, label, strlen(label), &lookup->labels[v],
                               error));
    }
    return relq_builder_state(lookup->builder, lookup->labels, state, error);
}

void lookup_free(label_lookup *lookup)
{
    forget(&lookup->states);
    forget(&lookup->last_states);
    forget(&lookup->actions);
    free(lookup->key);
    free(lookup->labels);
}
