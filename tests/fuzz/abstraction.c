/* Any bytes as abstraction.json: they are refused with a message, or load, apply to a state and
 * are written as a file that loads to the same. */
#include "fuzz/require.h"
#include "relq/abstract.h"

#include <string.h>

/* NULL where the bytes are refused. */
static relq_abstraction *load(const void *bytes, size_t size)
{
    memory_file file = memory_file_of(bytes, size);
    relq_abstraction *abstraction = NULL;
    relq_error error = {0};
    relq_status status = relq_abstraction_load(file.path, &abstraction, &error);
    close(file.descriptor);
    REQUIRE(status == RELQ_OK ? abstraction != NULL : status == RELQ_BAD_DATA && error.message[0]);
    return abstraction;
}

static char *written(const relq_abstraction *abstraction)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(stream && relq_abstraction_write(abstraction, stream, NULL) == RELQ_OK);
    fclose(stream);
    return text;
}

/* In a state that has the conditions' labels, no rule that applies reads an ignored variable. */
static void require_applies(const relq_abstraction *abstraction)
{
    static const char *labels[RELQ_MAX_VARIABLES];
    static bool ignored[RELQ_MAX_VARIABLES];
    bool *applied = calloc(abstraction->rule_count + 1, sizeof *applied);
    REQUIRE(applied);
    const relq_rule *rules = abstraction->rules;
    for (uint32_t v = 0; v < abstraction->variable_count; v++)
        labels[v] = "";
    for (uint32_t r = 0; r < abstraction->rule_count; r++)
        for (uint32_t c = 0; c < rules[r].condition_count; c++)
            labels[rules[r].conditions[c].variable] = rules[r].conditions[c].labels[0];
    relq_abstraction_apply(abstraction, labels, ignored, applied);
    for (uint32_t r = 0; r < abstraction->rule_count; r++)
        for (uint32_t c = 0; applied[r] && c < rules[r].condition_count; c++)
            REQUIRE(!ignored[rules[r].conditions[c].variable]);
    free(applied);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    relq_abstraction *abstraction = load(data, size);
    if (!abstraction)
        return 0;
    require_applies(abstraction);
    char *first = written(abstraction);
    relq_abstraction *again = load(first, strlen(first));
    REQUIRE(again);
    char *second = written(again);
    REQUIRE(strcmp(first, second) == 0);
    free(first);
    free(second);
    relq_abstraction_free(again);
    relq_abstraction_free(abstraction);
    return 0;
}
