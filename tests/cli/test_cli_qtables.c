#include "cli/shell.h"

#define TWO_RUNS "'" RELQ_SOURCE_DIR "/tests/qtable/two-runs.csv'"

/* Along x the runs have variances of 2 and 8, and every entry differs by 1 between them. */
TEST(vrl_reads_a_table_from_a_pipe)
{
    double x, colour, floor;
    run(0, "cat " TWO_RUNS " | " RELQ "vrl - --json - --by-run runs.csv");
    assert_json("{s{sF sF} sF}", "relevance", "x", &x, "colour", &colour, "noise_floor", &floor);
    assert_true(x == 5 && colour == 0 && floor == 0.5);
    run(0, "cat runs.csv");
    assert_string_equal(out, "run,variable,relevance\nfirst,x,2\nfirst,colour,0\n"
                             "second,x,8\nsecond,colour,0\n");
}

TEST(vrl_takes_environments_and_counts)
{
    run(0, RELQ "vrl gridworld --goal line --extra copy --runs 5 | grep ' z  *0 '");
    assert_contains(out, "determined by the other variables");
    run(0, RELQ "vrl taxi.bin");
    assert_contains(out, "posterior-mean Q, gamma 0.99");
    assert_contains(out, " 1  passenger");
    int runs, trial;
    run(0, RELQ "vrl taxi.bin --simulate --runs 3 --trials 50 --every 20 --json -");
    assert_json("{s{si} s[{}{}{si}!]}", "settings", "runs", &runs, "course", "trial", &trial);
    assert_true(runs == 3 && trial == 50);
}

TEST(nrl_finds_the_distances_to_a_line)
{
    run(0, RELQ "nrl gridworld --goal line --runs 4 --trials 600 --clusters states.csv");
    assert_contains(out, "90 states in 5 groups");
    assert_contains(out, "5 clusters in the first run");
    run(0, "head -n 1 states.csv && awk -F, '$3 == $4' states.csv | wc -l");
    assert_string_equal(out, "x,y,cluster,group,true_value,plain_value,nrl_value\n90\n");
}

TEST(nrl_says_when_it_merges_everything)
{
    run(0, RELQ "nrl gridworld --runs 8 --trials 40 --sigma 50 --sigma-end 50 --eta 0.1");
    assert_contains(out, "merges values that truly differ");
}

TEST(qtest_writes_what_analyze_writes)
{
    int irrelevant, relevant;
    run(0, RELQ "qtest gridworld --goal line --runs 8 --contexts contexts.csv --json -");
    assert_json("{s[{si}{si}]}", "tests", "relevant", &relevant, "irrelevant", &irrelevant);
    assert_true(relevant == 10 && irrelevant == 9);
    run(0, "grep -e ignored -e '^y,4,' contexts.csv | cut -d, -f 1-5,8,9");
    assert_string_equal(out,
                        "ignored,x,y,states,score,verdict,action\ny,4,,10,1,irrelevant,right\n");
    run(0, RELQ "qtest " TWO_RUNS);
    assert_contains(err, "too few runs");
    assert_contains(out, "Scores for ignoring");
}

/* Waiting loses little a step, but a policy that ignores y would wait for ever. */
TEST(qtest_charges_for_waiting)
{
    run(0, RELQ "qtest \"$CASES/cheap-wait.csv\" --ignore y --tolerance 0.1 --contexts -");
    assert_contains(out, ",relevant,");
    assert_null(strstr(out, ",irrelevant,"));
}

TEST(qtest_asks_for_data_where_runs_cannot_help)
{
    run(0, "printf 'x,y,action,next_x,next_y,reward,terminated\\n0,0,a,0,0,1,1\\n0,0,b,0,0,0,1\\n"
           "0,1,a,0,1,0,1\\n0,1,b,0,1,1,1\\n' >thin.csv && " RELQ "qtest thin.csv --ignore y");
    assert_contains(out, "Collect more data for 1 context");
    assert_null(strstr(out, "--runs"));
}

TEST(wrong_usage_is_refused)
{
    static const char *const cases[][2] = {
        {"vrl taxi --extra copy", "--extra is for gridworld"},
        {"vrl taxi.bin --runs 5", "need --simulate"},
        {"vrl " TWO_RUNS " --gamma 0.5", "already learned"},
        {"vrl gridworld --trials 5000 --every 1", "more than 1000"},
        {"nrl " TWO_RUNS " --json new", "not a Q table"},
        {"nrl gridworld --sigma 0.01", "must fall to sigma-end"},
        {"nrl gridworld --alpha 0", "alpha must be above 0"},
        {"qtest taxi --ignore colour", "no variable 'colour'"},
        {"qtest taxi --show colour=red --trials 1000000000", "no variable is named"},
        {"qtest taxi --confidence 1", "confidence must be"},
        {"qtest gridwolrd", "is not taxi, gridworld or a file"},
    };
    assert_all_refused(2, cases, COUNT_OF(cases));
    run(1, RELQ "vrl taxi --size 300");
    assert_contains(err, "past the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vrl_reads_a_table_from_a_pipe),
        cmocka_unit_test(vrl_takes_environments_and_counts),
        cmocka_unit_test(nrl_finds_the_distances_to_a_line),
        cmocka_unit_test(nrl_says_when_it_merges_everything),
        cmocka_unit_test(qtest_writes_what_analyze_writes),
        cmocka_unit_test(qtest_charges_for_waiting),
        cmocka_unit_test(qtest_asks_for_data_where_runs_cannot_help),
        cmocka_unit_test(wrong_usage_is_refused),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
