#include "learn/queue.h"

bool queue_init(priority_queue *queue, arena *owner, uint32_t item_count)
{
    *queue = (priority_queue){0, ARENA_NEW(owner, queue_entry, (size_t)item_count + 1),
                              ARENA_NEW(owner, uint32_t, item_count)};
    return queue->heap && queue->places;
}

static void put(priority_queue *queue, uint32_t place, queue_entry entry)
{
    queue->heap[place] = entry;
    queue->places[entry.item] = place;
}

void queue_raise(priority_queue *queue, uint32_t item, float priority)
{
    uint32_t place = queue->places[item];
    if (!place)
        place = ++queue->count;
    else if (queue->heap[place].priority >= priority)
        return;
    for (; place > 1 && queue->heap[place / 2].priority < priority; place /= 2)
        put(queue, place, queue->heap[place / 2]);
    put(queue, place, (queue_entry){priority, item});
}

uint32_t queue_pop(priority_queue *queue)
{
    const queue_entry *heap = queue->heap;
    uint32_t top = heap[1].item, place = 1;
    queue_entry last = heap[queue->count--];
    for (uint32_t child = 2; child <= queue->count; child = 2 * place) {
        child += child < queue->count && heap[child + 1].priority > heap[child].priority;
        if (heap[child].priority <= last.priority)
            break;
        put(queue, place, heap[child]);
        place = child;
    }
    put(queue, place, last);
    queue->places[top] = 0;
    return top;
}
