#include "learn/chance.h"
#include "learn/queue.h"
#include "support/testing.h"

#include <stdlib.h>

#define ITEMS 500

static int falling(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a < b) - (a > b);
}

/* Raising and popping take turns, so items come back after they have left. */
TEST(pops_in_sorted_order)
{
    arena owner = {0};
    priority_queue queue;
    assert_true(queue_init(&queue, &owner, ITEMS));
    chance source = chance_start(1, CHANCE_STEPS);
    float held[ITEMS] = {0}, sorted[ITEMS];
    for (int round = 20; round >= 0; round--) {
        for (int raise = 0; raise < 400; raise++) {
            uint32_t item = chance_below(&source, ITEMS);
            float priority = (float)(1 + chance_below(&source, 300));
            queue_raise(&queue, item, priority);
            held[item] = fmaxf(held[item], priority);
        }
        memcpy(sorted, held, sizeof held);
        qsort(sorted, ITEMS, sizeof *sorted, falling);
        for (int place = 0; place < ITEMS && sorted[place] > 0 && (place < 250 || !round);
             place++) {
            uint32_t item = queue_pop(&queue);
            assert_near(held[item], sorted[place], 0);
            held[item] = 0;
        }
    }
    assert_int_equal(queue.count, 0);
    arena_free(&owner);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pops_in_sorted_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
