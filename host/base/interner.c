#include "base/interner.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct interner_slot {
    uint32_t hash;
    uint32_t number_plus_one; /* 0 marks an empty slot */
};

const void *interner_key(const interner *table, uint32_t number, size_t *length)
{
    size_t begin = number * table->key_size, end = begin + table->key_size;
    if (table->key_size == 0) {
        begin = number ? table->ends[number - 1] : 0;
        end = table->ends[number];
    }
    if (length)
        *length = end - begin;
    return table->keys + begin;
}

/* Most keys are short, and calling memcmp would cost more than the comparison. */
static inline bool same_bytes(const char *left, const char *right, size_t length)
{
    if (length > 16)
        return memcmp(left, right, length) == 0;
    if (length >= 8)
        return memcmp(left, right, 8) == 0 && memcmp(left + length - 8, right + length - 8, 8) == 0;
    if (length >= 4)
        return memcmp(left, right, 4) == 0 && memcmp(left + length - 4, right + length - 4, 4) == 0;
    while (length && left[length - 1] == right[length - 1])
        length--;
    return length == 0;
}

/* The key's slot, or the empty one where it belongs. */
static inline struct interner_slot *probe(const interner *table, uint32_t hash, const void *key,
                                          size_t length)
{
    size_t mask = table->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct interner_slot *slot = &table->slots[at];
        if (!slot->number_plus_one)
            return slot;
        if (slot->hash != hash)
            continue;
        size_t held_length;
        const void *held = interner_key(table, slot->number_plus_one - 1, &held_length);
        if (held_length == length && same_bytes(held, key, length))
            return slot;
    }
}

static bool double_slots(interner *table)
{
    size_t slot_count = table->slot_count ? 2 * table->slot_count : 16;
    struct interner_slot *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t old = 0; old < table->slot_count; old++) {
        if (!table->slots[old].number_plus_one)
            continue;
        size_t at = table->slots[old].hash & (slot_count - 1);
        while (slots[at].number_plus_one)
            at = (at + 1) & (slot_count - 1);
        slots[at] = table->slots[old];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    return true;
}

uint32_t interner_add(interner *table, const void *key, size_t length)
{
    if (table->count >= table->slot_count / 2 && (table->count >> 31 || !double_slots(table)))
        return RELQ_NONE;
    uint32_t hash = (uint32_t)XXH3_64bits(key, length);
    struct interner_slot *slot = probe(table, hash, key, length);
    if (slot->number_plus_one)
        return slot->number_plus_one - 1;

    if (!ARRAY_RESERVE(table->keys, table->key_capacity, table->key_bytes + length + 1))
        return RELQ_NONE;
    if (table->key_size == 0) {
        if (!ARRAY_RESERVE(table->ends, table->end_capacity, (size_t)table->count + 1))
            return RELQ_NONE;
        table->ends[table->count] = table->key_bytes + length;
    }
    memcpy(table->keys + table->key_bytes, key, length);
    table->key_bytes += length;
    *slot = (struct interner_slot){hash, ++table->count};
    return table->count - 1;
}

uint32_t interner_find(const interner *table, const void *key, size_t length)
{
    if (table->count == 0)
        return RELQ_NONE;
    return probe(table, (uint32_t)XXH3_64bits(key, length), key, length)->number_plus_one - 1;
}

const struct interner_slot *interner_home(const interner *table, const void *key, size_t length)
{
    return &table->slots[(uint32_t)XXH3_64bits(key, length) & (table->slot_count - 1)];
}

uint32_t interner_occupant(const struct interner_slot *slot)
{
    return slot->number_plus_one - 1;
}

void interner_free(interner *table)
{
    free(table->slots);
    free(table->keys);
    free(table->ends);
    *table = (interner){.key_size = table->key_size};
}
