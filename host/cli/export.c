#include "commands.h"
#include "console.h"
#include "outputs.h"
#include "reading.h"

#include <unistd.h>

static const char about[] =
    "Writes DATA, a counts file or a table, as CSV with one row an outcome.\n"
    "import reads that back to the same counts.\n";

static const char examples[] = "  relq-gpu export counts.bin -o counts.csv\n"
                               "  relq-gpu export log.csv.gz | head\n";

static relq_status write_table(const void *counts, FILE *stream, relq_error *error)
{
    bool on_screen = stream == stdout || isatty(fileno(stream));
    return relq_report_export(counts, on_screen ? NULL : &console_progress, stream, error);
}

static relq_status write_nothing(const void *counts __attribute__((unused)),
                                 FILE *stream __attribute__((unused)),
                                 relq_error *error __attribute__((unused)))
{
    return RELQ_OK;
}

void command_export(int argc, const char **argv)
{
    relq_read_settings reading;
    output_set outputs = {.items = {{"-o", write_table, .path = "-"}}, .write_text = write_nothing};
    option_group own = {"Output:",
                        {{"output", "FILE", "the table to write (standard output)", 'o',
                          .text = &outputs.items[0].path}}};
    command_line line = {"DATA", about, examples, .groups = {own, reading_options(&reading)}};
    options_read(&line, argc, argv);
    outputs_check(&outputs, line.operand);
    relq_counts *counts = reading_load(line.operand, &reading);
    outputs_write(&outputs, counts);
    relq_counts_free(counts);
    options_free(&line);
}
