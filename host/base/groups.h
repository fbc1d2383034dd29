/* Sorting indices into numbered groups. */
#ifndef RELQ_BASE_GROUPS_H
#define RELQ_BASE_GROUPS_H

#include "base/memory.h"
#include "relq/base.h"

/* Group g is members[first[g]] to members[first[g + 1] - 1], in rising order. */
typedef struct {
    uint32_t count;
    uint32_t *first;
    uint32_t *members;
} groups;

/* Leaves out the items whose group is RELQ_NONE. False when out of memory. */
bool groups_build(groups *sorted, arena *owner, const uint32_t *group_of, uint32_t item_count,
                  uint32_t group_count);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared. */
#define FOR_MEMBERS(at, sorted, group)                                                             \
    for (const uint32_t *at = (sorted)->members + (sorted)->first[group];                          \
         (at) < (sorted)->members + (sorted)->first[(group) + 1]; (at)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t groups_size(const groups *sorted, uint32_t group)
{
    return sorted->first[group + 1] - sorted->first[group];
}

#endif
