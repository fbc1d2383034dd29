/* A command that takes any number of operands. */
#ifndef RELQ_CLI_OPERANDS_H
#define RELQ_CLI_OPERANDS_H

#include "options.h"

/* options_read, but it returns all the operands. Free `items`, whose texts are those of `argv`. */
word_list operands_read(command_line *line, int argc, const char **argv);

#endif
