#include "base/groups.h"

bool groups_build(groups *sorted, arena *owner, const uint32_t *group_of, uint32_t item_count,
                  uint32_t group_count)
{
    uint32_t *first = ARENA_NEW(owner, uint32_t, (size_t)group_count + 2);
    uint32_t *members = ARENA_NEW(owner, uint32_t, item_count);
    if (!first || !members)
        return false;
    /* Counted two places on, so that placing the items leaves each group's start behind. */
    for (uint32_t item = 0; item < item_count; item++)
        if (group_of[item] != RELQ_NONE)
            first[group_of[item] + 2]++;
    for (uint32_t group = 0; group < group_count; group++)
        first[group + 2] += first[group + 1];
    for (uint32_t item = 0; item < item_count; item++)
        if (group_of[item] != RELQ_NONE)
            members[first[group_of[item] + 1]++] = item;
    *sorted = (groups){group_count, first, members};
    return true;
}
