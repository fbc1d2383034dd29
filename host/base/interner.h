/* Numbers distinct keys 0, 1, 2, ... in the order in which they first come. */
#ifndef RELQ_BASE_INTERNER_H
#define RELQ_BASE_INTERNER_H

#include "relq/base.h"

/* Starts as {0} for keys of any length, or as {.key_size = n} for keys of n bytes each. */
typedef struct {
    size_t key_size;
    uint32_t count;
    struct interner_slot *slots;
    size_t slot_count;
    char *keys;
    size_t key_bytes, key_capacity;
    size_t *ends;
    size_t end_capacity;
} interner;

/* The key's number, which is the old `count` if it is new; RELQ_NONE when out of memory. */
uint32_t interner_add(interner *table, const void *key, size_t length);

/* RELQ_NONE if absent. */
uint32_t interner_find(const interner *table, const void *key, size_t length);

/* Valid until the next addition. `length` may be NULL. */
const void *interner_key(const interner *table, uint32_t number, size_t *length);

/* For prefetching, in a table that is not empty: the slot where the search for a key begins, and
 * the number that a slot holds, or RELQ_NONE. */
const struct interner_slot *interner_home(const interner *table, const void *key, size_t length);
uint32_t interner_occupant(const struct interner_slot *slot);

void interner_free(interner *table);

#endif
