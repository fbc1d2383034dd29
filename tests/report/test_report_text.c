#include "report/fixture.h"

static const char *report(fixture *made, relq_text_settings settings)
{
    FILE *stream = capture(made);
    assert_ok(relq_report_text(&made->analysis, &settings, stream, &error));
    fclose(stream);
    return made->text;
}

static const char *wide_report(fixture *made)
{
    return report(made, (relq_text_settings){.width = 400});
}

/* For ASCII text. */
static void assert_fits(const char *text, size_t width, size_t lines)
{
    size_t found = 0;
    for (; *text; text += strcspn(text, "\n") + 1, found++)
        assert_in_range(strcspn(text, "\n"), 0, width);
    assert_in_range(found, 1, lines);
}

static const relq_variable taxi_variables[] = {
    {"passenger", LABELS("blue", "red", "taxi")},
    {"row", LABELS("0", "1")},
    {"col", LABELS("0", "1", "2")},
    {"destination", LABELS("blue", "red")},
};

static fixture *small_taxi(void)
{
    fixture *made = fixture_new(taxi_variables, COUNT_OF(taxi_variables));
    for (uint32_t c = 0; c < 12; c++)
        fixture_judge(made, 3, c, 1 - c / 100.0, RELQ_REASON_NONE);
    fixture_judge(made, 3, 13, 0.5, RELQ_REASON_FEW_VISITS);
    fixture_judge(made, 3, 14, NAN, RELQ_REASON_UNTRIED);
    made->tests[3].context_count--;
    return made;
}

TEST(lays_out_the_most_promising_test_by_its_numeric_variables)
{
    fixture *made = small_taxi();
    assert_contains(report(made, (relq_text_settings){.width = 50}),
                    "\n\npassenger=blue        passenger=red\n"
                    "     0     1     2         0     1     2\n"
                    "0 1.00= 0.99= 0.98=   0 0.94= 0.93= 0.92=\n"
                    "1 0.97= 0.96= 0.95=   1 0.91= 0.90= 0.89=\n"
                    "\npassenger=taxi\n"
                    "     0     1     2\n"
                    "0 0.00! 0.50?  n/a?\n"
                    "1 0.00! 0.00!     .\n\n");
    assert_contains(wide_report(made), "Scores for ignoring destination, row down, col across\n");
    assert_null(strchr(made->text, '\033'));
    assert_contains(report(made, (relq_text_settings){.colour = true}), "m0.99=\033[0m");
    made->analysis.settings.ignore_count = 4;
    assert_contains(wide_report(made), "Scores for ignoring passenger");
    fixture_free(made);
}

TEST(says_what_was_found_and_what_would_help)
{
    fixture *made = small_taxi();
    made->tests[3].lone_contexts = 1;
    made->analysis.needs = (relq_need[]){{5, 1, 0, 3}, {0, 0, 2, 1}};
    made->analysis.need_count = 2;
    const char *text = wide_report(made);
    assert_contains(text,
                    "4 variables, 36 states, 2 actions, 36 tried pairs, 1,234,567 observations");
    assert_contains(text, "gamma 0.99, tolerance 0.25");
    assert_contains(text, "Abacus");
    assert_contains(text, "at most 3e-05");
    assert_contains(text, "destination          17          12           4           2\n");
    assert_contains(text, "at passenger=taxi, row=0, col=0, the best action is left with "
                          "destination=blue, but right with destination=red.");
    assert_contains(text, "1 with untried actions, 1 with too few visits.");
    assert_contains(text, "1 context with a single state");
    assert_contains(text,
                    "right at passenger=blue, row=0, col=2, destination=red (untried; 3 contexts)");
    assert_contains(text, "(2 visits; 1 context)");
    assert_contains(text, "--untried unavailable");
    assert_null(strstr(text, "--max-loss"));
    fixture_free(made);
}

TEST(follows_the_chosen_axes_and_slices)
{
    fixture *made = small_taxi();
    const char *show[] = {"passenger=taxi", "Passenger=blue,row=1"};
    assert_contains(
        report(made, (relq_text_settings){.axes = "col,row", .show = show, .show_count = 2}),
        "passenger=taxi   passenger=blue\n"
        "     0     1          0     1\n"
        "0 0.00! 0.00!    0     . 0.97=\n");
    assert_null(strstr(made->text, "\npassenger=red"));
    assert_contains(report(made, (relq_text_settings){.axes = "row,destination"}),
                    "Scores for ignoring passenger");
    fixture_free(made);
}

TEST(refuses_axes_and_slices_that_the_data_lacks)
{
    static const char *const cases[][3] = {
        {"row,colour", "row=0", "no variable is named \"colour\"; the data has passenger, row"},
        {"row,row", "row=0", "two different"},
        {"row,col,passenger", "row=0", "two different"},
        {"", "row=0", "no variable"},
        {"row,destination", "row=0", "cannot name destination"},
        {NULL, "destination=red", "cannot name destination"},
        {NULL, "passenger=re", "never \"re\"; its values are blue, red, taxi"},
        {NULL, "row", "NAME=VALUE"},
        {NULL, "row=0,row=1", "repeat --show"},
    };
    fixture *made = small_taxi();
    relq_analysis_settings asked = {.ignore = (const char *[]){"destination"}, .ignore_count = 1};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        relq_text_settings settings = {.axes = cases[c][0], .show = &cases[c][1], .show_count = 1};
        assert_refused(relq_report_check(&made->counts, &asked, &settings, &error),
                       RELQ_BAD_SETTING, cases[c][2]);
    }
    fixture_free(made);
}

TEST(shows_one_kept_variable_or_none)
{
    fixture *made = fixture_new(taxi_variables, 2);
    fixture_judge(made, 1, 2, 1, RELQ_REASON_NONE);
    assert_contains(wide_report(made), "passenger down\n\nblue 0.00!\n red 0.00!\ntaxi 1.00=\n");
    fixture_free(made);
    made = fixture_new(taxi_variables, 1);
    assert_contains(wide_report(made), "Scores for ignoring passenger\n\n 0.00!\n");
    fixture_free(made);
}

TEST(says_why_a_test_has_no_contexts)
{
    const relq_variable variables[] = {{"fixed", LABELS("0")}, {"copy", LABELS("0", "1")}};
    fixture *made = fixture_new(variables, 2);
    made->tests[1].context_count = 0;
    assert_contains(wide_report(made), "No contexts for fixed: it has one value");
    assert_contains(made->text, "No contexts for copy: it follows from the other variables");
    assert_null(strstr(made->text, "Scores"));
    fixture_free(made);
}

TEST(escapes_labels_and_measures_them_in_columns)
{
    const relq_variable variables[] = {
        {"x\033[2J", LABELS("a\nb", "\xc2\x9b", "\xff", "東京", "a_label_far_too_long_for_row_17")},
        {"y", LABELS("0", "1")}};
    fixture *made = fixture_new(variables, 2);
    fixture_judge(made, 1, 0, 1, RELQ_REASON_NONE);
    assert_contains(wide_report(made), "              a\\x0ab 1.00=\n"
                                       "            \\xc2\\x9b 0.00!\n"
                                       "                \\xff 0.00!\n"
                                       "                東京 0.00!\n"
                                       "a_label_f..or_row_17 0.00!\n");
    assert_contains(made->text, "x\\x1b[2J");
    assert_null(strpbrk(made->text, "\033\x9b\xff"));
    fixture_free(made);
}

TEST(stays_short_for_many_states_and_many_variables)
{
    static char digits[300][8];
    static const char *numbers[300];
    static relq_variable variables[256];
    for (int n = 0; n < 300; n++) {
        snprintf(digits[n], sizeof digits[n], "%d", n);
        numbers[n] = digits[n];
    }
    for (uint32_t v = 0; v < 256; v++)
        variables[v] = (relq_variable){numbers[v], numbers, v % 20 == 0 ? 2 : 1};
    fixture *made = fixture_new(variables, 256);
    assert_fits(report(made, (relq_text_settings){.width = 80}), 80, 250);
    assert_contains(made->text, "12 of 1,024 grids");
    fixture_free(made);

    const relq_variable map[] = {
        {"a", numbers, 300}, {"b", numbers, 300}, {"c", numbers, 3}, {"d", numbers, 2}};
    made = fixture_new(map, 4);
    for (uint32_t width = 60; width < 400; width += 109)
        assert_fits(report(made, (relq_text_settings){.axes = "a,b", .width = width}), width, 150);
    assert_contains(made->text, "a down (the first 50 of 300 values), b across (0 to 299)");
    fixture_free(made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lays_out_the_most_promising_test_by_its_numeric_variables),
        cmocka_unit_test(says_what_was_found_and_what_would_help),
        cmocka_unit_test(follows_the_chosen_axes_and_slices),
        cmocka_unit_test(refuses_axes_and_slices_that_the_data_lacks),
        cmocka_unit_test(shows_one_kept_variable_or_none),
        cmocka_unit_test(says_why_a_test_has_no_contexts),
        cmocka_unit_test(escapes_labels_and_measures_them_in_columns),
        cmocka_unit_test(stays_short_for_many_states_and_many_variables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
