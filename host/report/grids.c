#include "report/grids.h"

#include "base/error.h"
#include "report/layout.h"
#include "report/words.h"

#include <math.h>
#include <string.h>

/* Blue against orange, which also differ in lightness. */
static const struct {
    char mark;
    const char *colour;
} styles[] = {
    [RELQ_IRRELEVANT] = {'=', "\033[38;5;231;48;5;25m"},
    [RELQ_RELEVANT] = {'!', "\033[38;5;16;48;5;214m"},
    [RELQ_UNDECIDED] = {'?', "\033[38;5;16;48;5;250m"},
};

static void print_marked(const layout *plan, const char *score, relq_verdict verdict)
{
    fprintf(plan->out->stream, "%s%s%c%s", plan->colour ? styles[verdict].colour : "", score,
            styles[verdict].mark, plan->colour ? "\033[0m" : "");
}

static void print_cell(const layout *plan, const relq_context *context)
{
    char score[16] = "";
    if (context && plan->scores && isnan(context->score))
        snprintf(score, sizeof score, " n/a");
    else if (context && plan->scores)
        snprintf(score, sizeof score, "%.2f", context->score);
    fprintf(plan->out->stream, "%*s", plan->cell_width - 1 - (int)strlen(score), "");
    if (context)
        print_marked(plan, score, context->verdict);
    else
        fputc('.', plan->out->stream);
}

/* Pads only when more follows, so that no line ends in spaces. */
static void move_to(const layout *plan, int *column, int target)
{
    fprintf(plan->out->stream, "%*s", target - *column, "");
    *column = target;
}

static void print_titles(const layout *plan, uint32_t first, uint32_t count)
{
    for (uint32_t line = 0;; line++) {
        int column = 0;
        for (uint32_t g = 0; g < count; g++) {
            phrase title = slice_values(plan, first + g, plan->titled), part = {0};
            const char *rest = title.text;
            for (uint32_t skipped = 0; skipped <= line; skipped++)
                part = phrase_take_line(&rest, plan->grid_width);
            if (part.length > 0) {
                move_to(plan, &column, (int)g * (plan->grid_width + GRID_GAP));
                fputs(part.text, plan->out->stream);
                column += part.width;
            }
        }
        if (column == 0)
            return;
        fputc('\n', plan->out->stream);
    }
}

static void print_column_labels(const layout *plan, uint32_t count)
{
    int column = 0;
    for (uint32_t g = 0; g < count; g++) {
        int start = (int)g * (plan->grid_width + GRID_GAP) + plan->down.label_width;
        for (uint32_t place = 0; place < plan->across.shown; place++) {
            move_to(plan, &column, start + (int)place * plan->cell_width + 1);
            page_cell(plan->out, axis_label(&plan->across, place), plan->cell_width - 2);
            column += plan->cell_width - 2;
        }
    }
    fputc('\n', plan->out->stream);
}

static void print_band(const layout *plan, uint32_t first, uint32_t count)
{
    fputc('\n', plan->out->stream);
    print_titles(plan, first, count);
    if (plan->scores && plan->across.variable)
        print_column_labels(plan, count);
    for (uint32_t row = 0; row < plan->down.shown; row++) {
        int column = 0;
        for (uint32_t g = 0; g < count; g++) {
            move_to(plan, &column, (int)g * (plan->grid_width + GRID_GAP));
            page_cell(plan->out, axis_label(&plan->down, row),
                      plan->down.label_width - (plan->cell_width == 1));
            fputs(plan->cell_width == 1 ? " " : "", plan->out->stream);
            for (uint32_t place = 0; place < plan->across.shown; place++)
                print_cell(plan, *cell_at(plan, first + g, row, place));
            column += plan->body_width;
        }
        fputc('\n', plan->out->stream);
    }
}

static void describe_axis(phrase *words, const axis *line, const char *direction, bool labelled)
{
    if (!line->variable)
        return;
    phrase_add(words, ", %s %s", LABEL(line->variable->name), direction);
    if (line->shown < line->count)
        phrase_add(words, " (the first %u of %s)", line->shown, COUNT(line->count, "value"));
    else if (!labelled)
        phrase_add(words, " (%s to %s)", LABEL(axis_label(line, 0)),
                   LABEL(axis_label(line, line->shown - 1)));
}

static void print_heading(const layout *plan)
{
    phrase words = {0}, common = slice_values(plan, 0, plan->common);
    phrase_add(&words, "%s for ignoring %s", plan->scores ? "Scores" : "Verdicts",
               LABEL(plan->chosen->test->name));
    describe_axis(&words, &plan->down, "down", true);
    describe_axis(&words, &plan->across, "across", plan->scores);
    page_paragraph(plan->out, "", "%s%s%s", words.text, common.length ? ", where " : "",
                   common.text);
}

static void print_legend(const layout *plan)
{
    const page *out = plan->out;
    page beside_mark = {.stream = out->stream, .width = out->width - 3};
    static const relq_verdict order[] = {RELQ_IRRELEVANT, RELQ_RELEVANT, RELQ_UNDECIDED};
    fputc('\n', out->stream);
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        fputs("  ", out->stream);
        print_marked(plan, "", order[i]);
        page_paragraph(&beside_mark, " ", "%s: %s", verdict_word(order[i]),
                       verdict_meaning(order[i]));
    }
    page_paragraph(out, "  . ", "no context: fewer than two states in the data");
    page_paragraph(out, "  ", "%s",
                   plan->scores ? "A score near 0 says that every action is beaten in some state. "
                                  "Thin data also scores high: act on the verdict."
                                : "The scores do not fit this width; --contexts FILE has them.");
    if (plan->found.count < plan->slice_total)
        page_paragraph(out, "  ",
                       "Shown: the fullest %u of %s. Choose others with --show NAME=VALUE, or "
                       "write them all with --contexts FILE.",
                       plan->found.count, COUNT(plan->slice_total, "grid"));
}

relq_status grids_print(const page *out, arena *owner, const view *chosen, bool colour,
                        relq_error *error)
{
    layout plan = {.out = out, .chosen = chosen, .colour = colour};
    if (!slices_find(&plan.found, owner, chosen))
        return FAIL_MEMORY(error);
    fputc('\n', out->stream);
    if (plan.found.count == 0) {
        page_paragraph(out, "", "No context of %s matches --show.", LABEL(chosen->test->name));
        return RELQ_OK;
    }
    if (!layout_plan(&plan, owner))
        return FAIL_MEMORY(error);
    print_heading(&plan);
    for (uint32_t first = 0; first < plan.found.count; first += plan.per_band)
        print_band(&plan, first, smaller(plan.per_band, plan.found.count - first));
    print_legend(&plan);
    return RELQ_OK;
}
