/* The summaries as JSON. Out of memory, a builder returns NULL, which json_pack passes on. */
#include "relq/report.h"

#include "base/c_locale.h"
#include "model/counts.h"
#include "report/phrase.h"
#include "report/stream.h"
#include "report/words.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

enum { MAX_NEEDS = 20 };

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *amount(double value)
{
    return value < 0x1p63 && value == floor(value) ? json_integer((json_int_t)value)
                                                   : number(value);
}

/* Jansson's integers are signed, and a real would lose digits. */
static json_t *exact(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

/* A path, or a message cut short, need not be UTF-8. */
static json_t *text(const char *bytes)
{
    json_t *valid = json_string(bytes);
    if (valid)
        return valid;
    page locale = page_open(NULL, 0);
    phrase escaped = {0};
    phrase_add(&escaped, "%s", bytes);
    page_close(&locale);
    return json_string(escaped.text);
}

static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static relq_status write_json(json_t *root, FILE *stream, relq_error *error)
{
    locale_t before = c_locale_enter();
    char *dump = json_dumps(root, JSON_INDENT(2));
    c_locale_leave(before);
    json_decref(root);
    if (!dump)
        return FAIL_MEMORY(error);
    fprintf(stream, "%s\n", dump);
    free(dump);
    return stream_flush(stream, error);
}

static json_t *variable_names(const relq_counts *counts, const bool *mask)
{
    json_t *names = json_array();
    for (uint32_t v = 0; v < counts->variable_count; v++)
        if (!mask || mask[v])
            names = append(names, text(counts->variables[v].name));
    return names;
}

static json_t *data_json(const relq_counts *counts, double observations)
{
    return json_pack("{so so so so so so sb}", "variables", variable_names(counts, NULL), "states",
                     exact(counts->state_count), "actions", exact(counts->actions.label_count),
                     "pairs", exact(counts->pair_count), "outcomes", exact(counts->outcome_count),
                     "observations", counts->known_model ? json_null() : amount(observations),
                     "known_model", counts->known_model);
}

static json_t *device_json(const relq_device_info *device)
{
    return json_pack("{so so so ss? so so}", "name", text(device->name), "platform",
                     text(device->platform), "driver", text(device->driver), "kind", device->kind,
                     "compute_units", exact(device->compute_units), "memory_bytes",
                     exact(device->memory_bytes));
}

static json_t *settings_json(const relq_analysis_settings *settings)
{
    return json_pack("{so so so so so so ss ss}", "gamma", number(settings->gamma), "tolerance",
                     number(settings->tolerance), "max_loss", number(settings->max_loss),
                     "confidence", number(settings->confidence), "samples",
                     exact(settings->samples), "seed", exact(settings->seed), "prior",
                     prior_word(settings->prior), "untried", untried_word(settings->untried));
}

static json_t *seconds_json(const relq_analysis_seconds *seconds)
{
    return json_pack("{so so so so so so}", "prepare", number(seconds->prepare), "wait",
                     number(seconds->wait), "solve", number(seconds->solve), "reduce",
                     number(seconds->reduce), "verdicts", number(seconds->verdicts), "total",
                     number(seconds->total));
}

static json_t *test_json(const relq_counts *counts, const relq_test *test)
{
    json_t *reasons = json_object();
    for (relq_reason r = RELQ_REASON_NONE + 1; r < RELQ_REASON_COUNT; r++)
        reasons = with(reasons, reason_word(r), exact(test->reason_counts[r]));
    return json_pack("{so so so so so so so so so}", "ignored", text(test->name), "variables",
                     variable_names(counts, test->ignored), "contexts", exact(test->context_count),
                     "lone_contexts", exact(test->lone_contexts), "irrelevant",
                     exact(test->verdict_counts[RELQ_IRRELEVANT]), "relevant",
                     exact(test->verdict_counts[RELQ_RELEVANT]), "undecided",
                     exact(test->verdict_counts[RELQ_UNDECIDED]), "reasons", reasons, "loss",
                     number(test->loss));
}

static json_t *need_json(const relq_counts *counts, const relq_need *need)
{
    json_t *state = json_array();
    for (uint32_t v = 0; v < counts->variable_count; v++)
        state =
            append(state, text(counts->variables[v].labels[counts_state(counts, need->state)[v]]));
    return json_pack("{so so so so}", "state", state, "action",
                     text(counts->actions.labels[need->action]), "visits", amount(need->visits),
                     "contexts", exact(need->contexts));
}

relq_status relq_report_json(const relq_analysis *analysis, FILE *stream, relq_error *error)
{
    const relq_counts *counts = analysis->counts;
    json_t *tests = json_array(), *needs = json_array(), *warnings = json_array();
    for (size_t t = 0; t < analysis->test_count; t++)
        tests = append(tests, test_json(counts, &analysis->tests[t]));
    for (size_t n = 0; n < analysis->need_count && n < MAX_NEEDS; n++)
        needs = append(needs, need_json(counts, &analysis->needs[n]));
    for (size_t w = 0; w < analysis->warning_count; w++)
        warnings = append(warnings, text(analysis->warnings[w]));
    json_t *data = data_json(counts, analysis->observations);
    data = with(data, "decision_states", exact(analysis->decision_states));
    data = with(data, "open_states", exact(analysis->open_states));
    json_t *solver =
        json_pack("{so so so}", "error", number(analysis->solver_error), "accuracy",
                  number(analysis->solver_accuracy), "sweeps", number(analysis->solver_sweeps));
    return write_json(json_pack("{ss so so so so so so so so}", "version", relq_version(),
                                "settings", settings_json(&analysis->settings), "data", data,
                                "device", device_json(&analysis->device), "solver", solver,
                                "seconds", seconds_json(&analysis->seconds), "tests", tests,
                                "needs", needs, "warnings", warnings),
                      stream, error);
}

static json_t *explore_settings_json(const relq_exploration *exploration)
{
    const relq_explore_settings *settings = &exploration->settings;
    return json_pack("{so so so sb so so so so so sb}", "environment",
                     text(exploration->environment), "size",
                     exploration->size ? exact(exploration->size) : json_null(), "map_seed",
                     exact(exploration->map_seed), "fickle", exploration->fickle, "gamma",
                     number(exploration->counts->gamma), "seed", exact(settings->seed), "steps",
                     settings->steps ? exact(settings->steps) : json_null(), "visits",
                     settings->visits ? exact(settings->visits) : json_null(), "tries",
                     exact(settings->tries), "known_model", settings->known_model);
}

relq_status relq_report_exploration_json(const relq_exploration *exploration, FILE *stream,
                                         relq_error *error)
{
    const relq_explore_summary *summary = &exploration->summary;
    json_t *data = with(data_json(exploration->counts, summary->steps), "decision_states",
                        exact(summary->states));
    return write_json(json_pack("{ss so so so so so sb s{so}}", "version", relq_version(),
                                "settings", explore_settings_json(exploration), "data", data,
                                "steps", amount(summary->steps), "episodes",
                                exact(summary->episodes), "scarce_pairs",
                                exact(summary->scarce_pairs), "complete", summary->complete,
                                "seconds", "total", number(exploration->seconds)),
                      stream, error);
}

relq_status relq_report_devices_json(const relq_device_info *devices, const relq_error *checks,
                                     size_t count, FILE *stream, relq_error *error)
{
    json_t *list = json_array();
    for (size_t d = 0; d < count; d++) {
        bool passed = checks[d].status == RELQ_OK;
        json_t *device = with(device_json(&devices[d]), "index", exact(d));
        device = with(device, "passed", json_boolean(passed));
        list = append(list, with(device, "error", passed ? json_null() : text(checks[d].message)));
    }
    return write_json(json_pack("{ss so}", "version", relq_version(), "devices", list), stream,
                      error);
}
