#include "cli/shell.h"
#include "support/models.h"

#include <sys/resource.h>

#define TICTACTOE PUBLIC_FILE("tictactoe/tictactoe.csv.gz")
#define SEPSIS PUBLIC_FILE("sepsis/sepsis_counts.csv")

typedef int feature_rule(int feature, int hidden, uint64_t *seed);

/* A walk over `hidden_states` states, of which each feature shows something. */
static void write_features(int count, int hidden_states, feature_rule *rule)
{
    uint64_t seed = 1;
    FILE *table = fopen("features.csv", "w");
    assert_non_null(table);
    for (int f = 0; f < count; f++)
        fprintf(table, "f%d,next_f%d,", f, f);
    fputs("action,reward,terminated\n", table);
    for (int row = 0; row < 7000; row++) {
        for (int f = 0; f < count; f++)
            fprintf(table, "%d,,", rule(f, row % hidden_states, &seed));
        fprintf(table, "%d,%d,1\n", uniform(&seed) < 0.5, row % 3);
    }
    fclose(table);
}

static int coin(int feature __attribute__((unused)), int hidden __attribute__((unused)),
                uint64_t *seed)
{
    return uniform(seed) < 0.5;
}

static int one_hot(int feature, int hidden, uint64_t *seed __attribute__((unused)))
{
    return feature == hidden;
}

/* f0 is free, and f1 to f3 are copies of one another. */
static int copies(int feature, int hidden, uint64_t *seed __attribute__((unused)))
{
    return feature == 0 ? hidden % 4 : hidden / 4;
}

TEST(counts_what_a_small_table_covers)
{
    int possible, ends, untried, partial, once, least, median, most, decisions, open;
    run(0, "printf 'x,y,action,next_x,next_y,reward,terminated,count\\n0,a,l,0,b,0,0,1\\n"
           "0,a,r,1,a,0,0,2\\n0,a,r,2,a,0,1,5\\n0,b,l,1,b,0,0,3\\n1,a,l,,,0,1,1\\n"
           "1,a,r,0,a,0,0,9\\n' >small.csv && " RELQ "inspect small.csv --json -");
    assert_json("{s{si si si si si s{si si si}} s{si si}}", "coverage", "possible_states",
                &possible, "end_states", &ends, "untried_pairs", &untried, "states_with_untried",
                &partial, "pairs_seen_once", &once, "visits", "least", &least, "median", &median,
                "most", &most, "data", "decision_states", &decisions, "open_states", &open);
    assert_true(possible == 6 && ends == 1 && decisions == 3 && open == 1);
    assert_true(untried == 1 && partial == 1 && once == 2);
    assert_true(least == 1 && median == 3 && most == 9);
    run(0, RELQ "inspect small.csv --ignore x --ignore x,y");
    assert_contains(out, "1 reached but never left, such as x=1, y=b");
    assert_contains(out, "5 tried; 1 untried (17%), in 1 state");
    assert_contains(out, "2 seen once (40%)");
    assert_contains(out, "\ny                  2  a, b\n");
    assert_contains(out, "\nx                  1           2           1\n"
                         "x+y                1           3           0\n");
    run(2, RELQ "inspect small.csv --ignore z");
    assert_contains(err, "no variable 'z'");
}

TEST(finds_the_contexts_of_the_sepsis_data)
{
    skip_without(SEPSIS);
    int diabetic, hr, glucose;
    run(0, RELQ "inspect " SEPSIS " --ignore diabetic --ignore hr --ignore glucose --json -");
    assert_json("{s[{si} {si} {si}] sn}", "tests", "contexts", &diabetic, "contexts", &hr,
                "contexts", &glucose, "scarcity");
    assert_true(diabetic == 303 && hr == 128 && glucose == 96);
}

static void assert_both_say(const char *words, const char *advice)
{
    run(0, RELQ "inspect features.csv | head -n 16");
    assert_contains(out, words);
    assert_contains(out, advice);
    run(0, RELQ "analyze features.csv --device cpu --samples 32 >report && head -n 12 report && "
                "! grep 'follows from' report");
    assert_contains(out, words);
    assert_contains(out, advice);
}

TEST(many_features_and_few_rows_call_for_fewer_variables)
{
    write_features(24, 1, coin);
    assert_both_say("Nearly all contexts hold one state", "\n    --state f0,f1,f2,f3,f4,f5\n");
    run(0, RELQ "inspect features.csv --json - --state f0,f1,f2,f3,f4,f5");
    assert_json("{sn}", "scarcity");
    write_features(60, 1, coin);
    assert_both_say("All contexts hold one state", "--state f0,");
    run(0, RELQ "analyze features.csv --device cpu --samples 32 --json -");
    assert_contains(out, "\"cause\": \"sparse\"");
}

TEST(variables_that_determine_each_other_call_for_a_set)
{
    write_features(30, 30, one_hot);
    assert_both_say("No single variable has a context", "this set has 1 context:\n    --ignore f");
    write_features(4, 400, copies);
    run(0, RELQ "inspect features.csv --ignore f2");
    assert_contains(out, "has 4 contexts:\n    --ignore f1,f2,f3\n");
}

TEST(tictactoe_needs_a_pair_of_cells)
{
    skip_without(TICTACTOE);
    int contexts, irrelevant, relevant;
    run(0, RELQ "import " TICTACTOE " --split State --open-ends terminal --gamma 1 -o game.bin");
    run(0, RELQ "analyze game.bin --device cpu --samples 32 | tee report");
    assert_contains(out, "No single variable has a context, though there are 1,893 states");
    run(0, RELQ "analyze game.bin --device cpu --untried unavailable --samples 128 --json - "
                "$(grep -e '^ *--ignore [^,]*,[^,]*$' report)");
    assert_json("{s[{si si si}!] sn}", "tests", "contexts", &contexts, "irrelevant", &irrelevant,
                "relevant", &relevant, "scarcity");
    assert_true(contexts > 100 && irrelevant > 0 && relevant > 0);
}

TEST(data_with_contexts_gets_no_such_advice)
{
    write_features(10, 1, coin);
    run(0, RELQ "inspect features.csv --json -");
    assert_json("{sn}", "scarcity");
    /* Nearly all contexts are lone here too, but those of f0 hold every state. */
    write_features(30, 400, copies);
    run(0, RELQ "inspect features.csv --json -");
    assert_json("{sn}", "scarcity");
}

TEST(advice_can_be_pasted_into_a_shell)
{
    run(0, "printf \"it's,b c,action,next_it's,next_b c,reward,terminated\\n0,0,a,,,0,1\\n"
           "1,1,a,,,1,1\\n\" >names.csv && eval \"\\\"$RELQ\\\" inspect names.csv $(" RELQ
           "inspect names.csv | grep -e --ignore)\"");
    assert_contains(out, "\nit's+b c           1 ");
}

static double peak_bytes(const char *script)
{
    int sink = memfd_create("out", 0), status;
    struct rusage usage;
    assert_true(wait4(shell_start(script, sink, sink, sink), &status, 0, &usage) > 0);
    close(sink);
    assert_int_equal(status, 0);
    return 1024.0 * (double)usage.ru_maxrss;
}

TEST(the_memory_estimate_is_near_the_measured_peak)
{
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
    double estimate;
    run(0, RELQ "explore taxi --size 25 --visits 30 -o wide.bin >/dev/null && " RELQ
                "inspect wide.bin --json -");
    assert_json("{s{sF}}", "memory", "cpu_bytes", &estimate);
    double peak = peak_bytes("exec " RELQ "analyze wide.bin --device cpu --samples 128");
    assert_near(log(estimate / peak), 0, log(1.5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_what_a_small_table_covers),
        cmocka_unit_test(finds_the_contexts_of_the_sepsis_data),
        cmocka_unit_test(many_features_and_few_rows_call_for_fewer_variables),
        cmocka_unit_test(variables_that_determine_each_other_call_for_a_set),
        cmocka_unit_test(tictactoe_needs_a_pair_of_cells),
        cmocka_unit_test(data_with_contexts_gets_no_such_advice),
        cmocka_unit_test(advice_can_be_pasted_into_a_shell),
        cmocka_unit_test(the_memory_estimate_is_near_the_measured_peak),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
