/* The kernels' random streams, from Random123 and libm. */
#ifndef RELQ_TESTS_STREAMS_H
#define RELQ_TESTS_STREAMS_H

#include "kernels/records.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

typedef struct {
    uint32_t word[4];
} stream;

static inline stream open_stream(uint64_t seed, uint32_t sample, uint32_t place, uint32_t purpose)
{
    philox4x32_ctr_t counter = {{sample, place, purpose, 0}};
    philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    stream opened;
    counter = philox4x32_R(PHILOX_ROUNDS, counter, key);
    memcpy(opened.word, counter.v, sizeof opened.word);
    return opened;
}

static inline uint32_t next_word(stream *from)
{
    uint32_t *s = from->word, sum = s[0] + s[1] + s[3]++;
    s[0] = s[1] ^ s[1] >> 9;
    s[1] = s[2] * 9;
    s[2] = (s[2] << 21 | s[2] >> 11) + sum;
    return sum;
}

static inline double next_log_uniform(stream *from)
{
    return log((float)(next_word(from) / 2 | 1) / 0x1p31);
}

static inline void next_normals(stream *from, double z[2])
{
    double radius = sqrt(-2 * next_log_uniform(from));
    uint32_t word = next_word(from);
    double angle = (int32_t)word / 0x1p32 * M_PI;
    z[0] = radius * sin(angle);
    z[1] = radius * cos(angle) * (word % 2 ? -1 : 1);
}

#endif
