#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

void *arena_alloc(arena *owner, size_t count, size_t size)
{
    struct arena_block *block = NULL;
    if (size == 0 || count <= SIZE_MAX / 2 / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block) {
        owner->failed = true;
        return NULL;
    }
    block->next = owner->blocks;
    owner->blocks = block;
    return block->data;
}

char *arena_text(arena *owner, const char *text, size_t length)
{
    char *copy = arena_alloc(owner, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(arena *owner)
{
    /* The arena itself may live in one of its blocks. */
    struct arena_block *block = owner->blocks;
    *owner = (arena){0};
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}

bool array_grow(void *array, size_t *capacity, size_t needed, size_t size)
{
    if (needed > SIZE_MAX / 4 / size)
        return false;
    size_t grown = needed + needed / 2 + 8;
    void *items;
    memcpy(&items, array, sizeof items);
    items = realloc(items, grown * size);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *capacity = grown;
    return true;
}
