#include "spelling.h"

#include <ctype.h>
#include <string.h>

enum { MAX_LENGTH = 32, MAX_DISTANCE = 2 };

/* Levenshtein's distance, one row at a time. */
static size_t edit_distance(const char *typed, const char *candidate)
{
    size_t row[MAX_LENGTH + 1], length = strnlen(candidate, MAX_LENGTH);
    for (size_t c = 0; c <= length; c++)
        row[c] = c;
    for (; *typed && *typed != '='; typed++) {
        size_t diagonal = row[0]++;
        for (size_t c = 1; c <= length; c++) {
            size_t replace = diagonal + (tolower((unsigned char)*typed) != candidate[c - 1]);
            size_t skip = 1 + (row[c] < row[c - 1] ? row[c] : row[c - 1]);
            diagonal = row[c];
            row[c] = replace < skip ? replace : skip;
        }
    }
    return row[length];
}

void spelling_consider(spelling *guess, const char *candidate)
{
    size_t length = strcspn(guess->typed, "=");
    size_t distance = length >= 3 && strncmp(guess->typed, candidate, length) == 0
                          ? 1
                          : edit_distance(guess->typed, candidate);
    if (distance <= MAX_DISTANCE && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
