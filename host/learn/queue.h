/* A priority queue of the items 0 to n - 1: a binary heap that knows where each item is. */
#ifndef RELQ_LEARN_QUEUE_H
#define RELQ_LEARN_QUEUE_H

#include "base/memory.h"
#include "relq/base.h"

typedef struct {
    float priority;
    uint32_t item;
} queue_entry;

typedef struct {
    uint32_t count;
    queue_entry *heap; /* from index 1 */
    uint32_t *places;  /* [item]: its index in the heap, or 0 */
} priority_queue;

/* False when out of memory. */
bool queue_init(priority_queue *queue, arena *owner, uint32_t item_count);

/* Adds the item, or raises its priority; it never lowers one. */
void queue_raise(priority_queue *queue, uint32_t item, float priority);

/* Removes the item of highest priority. The queue must not be empty. */
uint32_t queue_pop(priority_queue *queue);

#endif
