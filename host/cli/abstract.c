#include "relq/abstract.h"
#include "analysis_options.h"
#include "commands.h"
#include "console.h"
#include "outputs.h"
#include "reading.h"
#include "relq/html.h"

enum { ABSTRACTION, POLICY, CONTEXTS, Q_VALUES, JSON, HTML };

typedef struct {
    relq_read_settings reading;
    relq_analysis_settings settings;
    relq_text_settings text;
    relq_html_settings html;
    word_list ignore;
    const char *device;
    output_set outputs;
    relq_reduction *reduction;
} abstract_job;

static const char about[] =
    "Finds short rules for where variables can be ignored, the largest set that can\n"
    "be dropped everywhere, the policy that does without them, and what that costs.\n"
    "DATA is a counts file, a CSV table of transitions, or - for standard input.\n";

static const char examples[] = "  relq-gpu abstract counts.bin -o abstraction.json\n"
                               "  relq-gpu abstract log.csv --max-loss 0.02 --policy policy.csv\n";

static option_group output_options(output *items)
{
    return (option_group){
        "Output (with - as FILE, that alone goes to standard output):",
        {
            {"output", "FILE", "the abstraction: the policy's rules, by names and labels", 'o',
             .text = &items[ABSTRACTION].path},
            {"policy", "FILE", "the reduced policy, as CSV", .text = &items[POLICY].path},
            {"json", "FILE", "the settings, the rules and the costs", .text = &items[JSON].path},
            {"html", "FILE", "a page with the rules, the costs and maps",
             .text = &items[HTML].path},
            {"contexts", "FILE", "as for analyze", .text = &items[CONTEXTS].path},
            {"q-values", "FILE", "as for analyze", .text = &items[Q_VALUES].path},
        }};
}

static const relq_reduction *reduction_of(const void *job)
{
    return ((const abstract_job *)job)->reduction;
}

static relq_status write_text(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_reduction_text(reduction_of(job), &((const abstract_job *)job)->text, stream,
                                      error);
}

static relq_status write_abstraction(const void *job, FILE *stream, relq_error *error)
{
    return relq_abstraction_write(&reduction_of(job)->abstraction, stream, error);
}

static relq_status write_policy(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_policy(reduction_of(job), console_progress_for(stream), stream, error);
}

static relq_status write_json(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_reduction_json(reduction_of(job), stream, error);
}

static relq_status write_html(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_reduction_html(reduction_of(job), &((const abstract_job *)job)->html, stream,
                                      error);
}

static relq_status write_contexts(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_contexts(reduction_of(job)->analysis, console_progress_for(stream), stream,
                                error);
}

static relq_status write_q_values(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_q_values(reduction_of(job)->analysis, console_progress_for(stream), stream,
                                error);
}

static void run(abstract_job *job, const char *path)
{
    relq_error error;
    relq_device *device = NULL;
    outputs_check(&job->outputs, path);
    console_require(relq_device_open(job->device, &device, &error), &error);
    relq_counts *counts = reading_load(path, &job->reading);
    console_require(relq_abstract(counts, device, &job->settings, &job->reduction, &error), &error);
    const relq_analysis *analysis = job->reduction->analysis;
    for (size_t w = 0; w < analysis->warning_count; w++)
        console_warn(analysis->warnings[w]);
    console_fit(&job->text);
    outputs_write(&job->outputs, job);
    relq_reduction_free(job->reduction);
    relq_counts_free(counts);
    relq_device_close(device);
}

void command_abstract(int argc, const char **argv)
{
    abstract_job job = {.settings = relq_analysis_defaults(),
                        .outputs = {.items = {[ABSTRACTION] = {"-o", .write = write_abstraction},
                                              [POLICY] = {"--policy", .write = write_policy},
                                              [CONTEXTS] = {"--contexts", .write = write_contexts},
                                              [Q_VALUES] = {"--q-values", .write = write_q_values},
                                              [JSON] = {"--json", .write = write_json},
                                              [HTML] = {"--html", .write = write_html}},
                                    .write_text = write_text}};
    command_line line = {"DATA", about, examples,
                         .groups = {analysis_options(&job.settings, &job.ignore, &job.device),
                                    output_options(job.outputs.items),
                                    reading_options(&job.reading)}};
    options_read(&line, argc, argv);
    job.settings.progress = console_progress;
    job.settings.ignore = job.ignore.items;
    job.settings.ignore_count = job.ignore.count;
    job.html = (relq_html_settings){line.operand, argv, (size_t)argc, NULL};
    run(&job, line.operand);
    options_free(&line);
}
