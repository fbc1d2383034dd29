/* Guessing which word was meant. */
#ifndef RELQ_CLI_SPELLING_H
#define RELQ_CLI_SPELLING_H

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; /* starts as NULL, and stays so until a candidate is close */
    size_t distance;
} spelling;

void spelling_consider(spelling *guess, const char *candidate);

#endif
