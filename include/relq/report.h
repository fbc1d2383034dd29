/* Results as text for a person, as CSV and as JSON. Each call flushes its stream. */
#ifndef RELQ_REPORT_H
#define RELQ_REPORT_H

#include "relq/analysis.h"
#include "relq/explore.h"
#include "relq/inspect.h"

#include <stdio.h>

/* Zeroed fields are the defaults, and any text report accepts NULL in its place. */
typedef struct {
    const char *axes;        /* of the grids: "DOWN,ACROSS" or "DOWN" */
    const char *const *show; /* the grids to print: each "A=x" or "A=x,B=y" */
    size_t show_count;
    uint32_t width; /* in columns; 100 by default */
    bool colour;    /* by ANSI escapes */
} relq_text_settings;

/* Refuses, before the long work, the settings that relq_report_text would refuse after it. */
RELQ_API relq_status relq_report_check(const relq_counts *counts,
                                       const relq_analysis_settings *analysis,
                                       const relq_text_settings *settings, relq_error *error);

/* A summary of each test, and grids for one: the first that was asked for, else the one with the
 * most to ignore. It stays short whatever the data's size. */
RELQ_API relq_status relq_report_text(const relq_analysis *analysis,
                                      const relq_text_settings *settings, FILE *stream,
                                      relq_error *error);

/* CSV, one row a context or a tried pair. `progress` may be NULL. */
RELQ_API relq_status relq_report_contexts(const relq_analysis *analysis,
                                          const relq_progress *progress, FILE *stream,
                                          relq_error *error);
RELQ_API relq_status relq_report_q_values(const relq_analysis *analysis,
                                          const relq_progress *progress, FILE *stream,
                                          relq_error *error);

RELQ_API relq_status relq_report_json(const relq_analysis *analysis, FILE *stream,
                                      relq_error *error);

/* The counts as CSV, one row an outcome, which relq_counts_read reads back to equal counts. */
RELQ_API relq_status relq_report_export(const relq_counts *counts, const relq_progress *progress,
                                        FILE *stream, relq_error *error);

RELQ_API relq_status relq_report_inspection_text(const relq_inspection *inspection,
                                                 const relq_text_settings *settings, FILE *stream,
                                                 relq_error *error);
RELQ_API relq_status relq_report_inspection_json(const relq_inspection *inspection, FILE *stream,
                                                 relq_error *error);

/* What an import read, and where it went. */
typedef struct {
    const char *const *inputs;
    size_t input_count;
    const char *output;
    const relq_counts *counts;
    relq_coverage coverage;
    double seconds;
} relq_import;

RELQ_API relq_status relq_report_import_text(const relq_import *imported,
                                             const relq_text_settings *settings, FILE *stream,
                                             relq_error *error);
RELQ_API relq_status relq_report_import_json(const relq_import *imported, FILE *stream,
                                             relq_error *error);

/* What an exploration collected, and where from. */
typedef struct {
    const char *environment; /* a name or a path */
    uint32_t size;           /* 0 where the environment has none */
    uint64_t map_seed;
    bool fickle;
    relq_explore_settings settings;
    relq_explore_summary summary;
    const char *abstraction; /* its path; NULL for none */
    bool graded;             /* the two values below are set */
    double policy_value, optimal_value;
    const relq_counts *counts;
    double seconds;
} relq_exploration;

RELQ_API relq_status relq_report_exploration_text(const relq_exploration *exploration,
                                                  const relq_text_settings *settings, FILE *stream,
                                                  relq_error *error);
RELQ_API relq_status relq_report_exploration_json(const relq_exploration *exploration, FILE *stream,
                                                  relq_error *error);

/* `checks` holds the outcome of each device's self-test. */
RELQ_API relq_status relq_report_devices_text(const relq_device_info *devices,
                                              const relq_error *checks, size_t count,
                                              const relq_text_settings *settings, FILE *stream,
                                              relq_error *error);
RELQ_API relq_status relq_report_devices_json(const relq_device_info *devices,
                                              const relq_error *checks, size_t count, FILE *stream,
                                              relq_error *error);

/* A name or label from a CSV report, past the apostrophe that keeps a spreadsheet from running it.
 */
RELQ_API const char *relq_csv_unguarded(const char *text);

/* Writes control characters and broken UTF-8 as "\x1b". Messages and warnings quote users' labels,
 * so they reach a terminal through this. */
RELQ_API void relq_print_escaped(const char *text, FILE *stream);

#endif
