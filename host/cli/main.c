#include "cluster.h"
#include "commands.h"
#include "console.h"
#include "options.h"
#include "spelling.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *job;
    void (*run)(int argc, const char **argv);
} commands[] = {
    {"explore", "collect counts from Taxi, a gridworld or a data file", command_explore},
    {"analyze", "find where each variable can be ignored", command_analyze},
    {"abstract", "turn the verdicts into rules, a reduced policy and its cost", command_abstract},
    {"transfer", "compare learning large Taxi maps with and without an abstraction",
     command_transfer},
    {"inspect", "show what the data covers, and the memory that a run needs", command_inspect},
    {"import", "convert and merge tables into a counts file", command_import},
    {"export", "write counts back as a table", command_export},
    {"vrl", "rank the variables by how much Q varies along them", command_vrl},
    {"nrl", "compare Q-learning with and without the neighbourhood update", command_nrl},
    {"qtest", "test where a variable can be ignored, from Q tables alone", command_qtest},
    {"devices", "list and self-test the devices", command_devices},
};

static void print_help(FILE *stream)
{
    fputs("Usage: relq-gpu COMMAND [OPTION...]\n\n"
          "Tells which state variables a policy can ignore, where, and how sure the data is.\n\n"
          "Commands:\n",
          stream);
    for (size_t c = 0; c < COUNT_OF(commands); c++)
        fprintf(stream, "  %-10s%s\n", commands[c].name, commands[c].job);
    fputs("\nExamples:\n"
          "  relq-gpu explore taxi -o counts.bin\n"
          "  relq-gpu analyze counts.bin\n"
          "  relq-gpu import monday.csv tuesday.csv -o counts.bin\n"
          "  relq-gpu analyze transitions.csv --contexts contexts.csv\n\n"
          "relq-gpu COMMAND --help lists a command's options; --version gives the version.\n"
          "Exit status: 0 done, 1 bad data or a failed run, 2 wrong usage.\n",
          stream);
}

static void run_command(int argc, const char **argv)
{
    spelling guess = {.typed = argv[0]};
    for (size_t c = 0; c < COUNT_OF(commands); c++) {
        if (strcmp(argv[0], commands[c].name) == 0) {
            commands[c].run(argc, argv);
            return;
        }
        spelling_consider(&guess, commands[c].name);
    }
    if (guess.best)
        console_fail(RELQ_BAD_SETTING, "unknown command \"%s\"; did you mean %s?", argv[0],
                     guess.best);
    console_fail(RELQ_BAD_SETTING, "unknown command \"%s\"; see relq-gpu --help", argv[0]);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

int main(int argc, char **argv)
{
    console_start();
    if (!cluster_join(argc, argv))
        return EXIT_SUCCESS;
    if (argc < 2) {
        print_help(stderr);
        console_fail(RELQ_BAD_SETTING, "a command is needed");
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("relq-gpu %s\n", relq_version());
        options_finish_help();
    }
    if (asks_for_help(argv[1])) {
        if (argc > 2)
            run_command(2, (const char *[]){argv[2], "--help", NULL});
        print_help(stdout);
        options_finish_help();
    }
    run_command(argc - 1, (const char **)argv + 1);
    cluster_leave();
    return EXIT_SUCCESS;
}
