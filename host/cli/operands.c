#include "operands.h"

#include "console.h"

#include <stdlib.h>
#include <string.h>

static bool value_follows(const command_line *line, const char *word)
{
    for (size_t g = 0; g < MAX_OPTION_GROUPS; g++) {
        for (size_t o = 0; o < MAX_GROUP_OPTIONS; o++) {
            const option *entry = &line->groups[g].options[o];
            if (entry->name && (word[1] == '-' ? strcmp(word + 2, entry->name) == 0
                                               : word[1] == entry->letter && !word[2]))
                return !entry->flag;
        }
    }
    return false;
}

word_list operands_read(command_line *line, int argc, const char **argv)
{
    word_list operands = {calloc((size_t)argc, sizeof *argv), 0};
    const char **kept = calloc((size_t)argc + 1, sizeof *argv);
    if (!operands.items || !kept)
        console_fail(RELQ_NO_MEMORY, "out of memory");
    int kept_count = 0;
    kept[kept_count++] = argv[0];
    bool options_over = false, is_value = false;
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        bool is_option = !is_value && !options_over && word[0] == '-' && word[1];
        if (is_option || is_value || operands.count == 0)
            kept[kept_count++] = word;
        if (!is_option && !is_value)
            operands.items[operands.count++] = word;
        options_over |= is_option && strcmp(word, "--") == 0;
        is_value = is_option && value_follows(line, word);
    }
    options_read(line, kept_count, kept);
    free(kept);
    return operands;
}
