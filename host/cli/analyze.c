#include "analysis_options.h"
#include "cluster.h"
#include "commands.h"
#include "console.h"
#include "outputs.h"
#include "reading.h"
#include "relq/html.h"

#include <string.h>

enum { CONTEXTS, Q_VALUES, JSON, HTML };

typedef struct {
    relq_read_settings reading;
    relq_analysis_settings settings;
    relq_text_settings text;
    relq_html_settings html;
    word_list ignore, show;
    const char *device;
    output_set outputs;
    relq_analysis *analysis;
} analyze_job;

static const char about[] =
    "Finds where the best policy can ignore a state variable, and how sure the data\n"
    "is. DATA is a counts file, a CSV table of transitions, or - for standard input.\n"
    "A table has columns such as x,y,action,next_x,next_y,reward,terminated.\n";

static const char examples[] =
    "  relq-gpu analyze counts.bin\n"
    "  relq-gpu analyze counts.bin --ignore destination --show passenger=taxi\n"
    "  relq-gpu analyze log.csv --gamma 0.95 --ignore hr,sysbp --contexts out.csv\n";

static option_group output_options(analyze_job *job)
{
    output *items = job->outputs.items;
    return (option_group){
        "Output (with - as FILE, that alone goes to standard output):",
        {
            {"axes", "DOWN[,ACROSS]", "the variables that lay out the grids",
             .text = &job->text.axes},
            {"show", "A=x[,B=y]", "print the grids for these values; repeatable",
             .list = &job->show},
            {"contexts", "FILE", "each context's score and verdict, as CSV",
             .text = &items[CONTEXTS].path},
            {"q-values", "FILE", "each tried pair's Q, as CSV", .text = &items[Q_VALUES].path},
            {"json", "FILE", "the settings and the summary", .text = &items[JSON].path},
            {"html", "FILE", "a page with the answer and maps to explore",
             .text = &items[HTML].path},
        }};
}

static const relq_analysis *analysis_of(const void *job)
{
    return ((const analyze_job *)job)->analysis;
}

static relq_status write_text(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_text(analysis_of(job), &((const analyze_job *)job)->text, stream, error);
}

static relq_status write_contexts(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_contexts(analysis_of(job), console_progress_for(stream), stream, error);
}

static relq_status write_q_values(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_q_values(analysis_of(job), console_progress_for(stream), stream, error);
}

static relq_status write_json(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_json(analysis_of(job), stream, error);
}

static relq_status write_html(const void *job, FILE *stream, relq_error *error)
{
    return relq_report_html(analysis_of(job), &((const analyze_job *)job)->html, stream, error);
}

static void run(analyze_job *job, const char *path)
{
    relq_error error;
    relq_device *device = NULL;
    job->settings.ranks = cluster_ranks();
    if (job->settings.ranks.count > 1 && strcmp(path, "-") == 0)
        console_fail(RELQ_BAD_SETTING,
                     "every rank reads the data, so it cannot come from standard input");
    if (job->settings.ranks.rank == 0)
        outputs_check(&job->outputs, path);
    /* The driver starts while the data is read. */
    console_require(relq_device_open(cluster_device(job->device), &device, &error), &error);
    relq_counts *counts = reading_load(path, &job->reading);
    console_require(relq_report_check(counts, &job->settings, &job->text, &error), &error);
    console_require(relq_analyze(counts, device, &job->settings, &job->analysis, &error), &error);
    if (job->analysis) {
        for (size_t w = 0; w < job->analysis->warning_count; w++)
            console_warn(job->analysis->warnings[w]);
        console_fit(&job->text);
        outputs_write(&job->outputs, job);
    }
    relq_analysis_free(job->analysis);
    relq_counts_free(counts);
    relq_device_close(device);
}

void command_analyze(int argc, const char **argv)
{
    analyze_job job = {.settings = relq_analysis_defaults(),
                       .outputs = {.items = {[CONTEXTS] = {"--contexts", .write = write_contexts},
                                             [Q_VALUES] = {"--q-values", .write = write_q_values},
                                             [JSON] = {"--json", .write = write_json},
                                             [HTML] = {"--html", .write = write_html}},
                                   .write_text = write_text}};
    command_line line = {"DATA", about, examples,
                         .groups = {analysis_options(&job.settings, &job.ignore, &job.device),
                                    output_options(&job), reading_options(&job.reading)}};
    options_read(&line, argc, argv);
    job.settings.progress = console_progress;
    job.settings.ignore = job.ignore.items;
    job.settings.ignore_count = job.ignore.count;
    job.text.show = job.show.items;
    job.text.show_count = job.show.count;
    job.html = (relq_html_settings){line.operand, argv, (size_t)argc, &job.text};
    run(&job, line.operand);
    options_free(&line);
}
