#include "cli/shell.h"

#define SEPSIS PUBLIC_FILE("sepsis/sepsis_counts.csv")
#define TICTACTOE PUBLIC_FILE("tictactoe/tictactoe.csv.gz")
#define ABSTRACT RELQ "abstract --samples 128 "

TEST(taxi_gives_the_rule_its_file_and_its_policy)
{
    run(0, ABSTRACT "taxi.bin -o rules.json --policy policy.csv --json summary.json");
    assert_contains(out, " 1. destination is irrelevant where passenger is not taxi\n"
                         "    covers 300 states (75%)");
    assert_contains(out, "Droppable none");
    assert_contains(out, "Values are from the start states.");

    int rows, in_policy;
    double low, mean, high, most;
    run(0, "cat summary.json");
    assert_json("{s[!] s[{sb}] s{si s{s{sF sF sF}}} s{sF}}", "droppable", "rules", "in_policy",
                &in_policy, "policy", "rows", &rows, "reduced", "excess", "low", &low, "mean",
                &mean, "high", &high, "settings", "max_loss", &most);
    assert_true(in_policy && low < mean && mean < high && high < most);

    run(0, "tr -d ' \\n' <rules.json");
    assert_contains(out, "\"rules\":[{\"ignore\":[\"destination\"],\"where\":[{\"variable\":"
                         "\"passenger\",\"is_not\":[\"taxi\"]}]}");
    run(0, "cat policy.csv");
    assert_contains(out, "row,col,passenger,destination,action,ignored,states\n");
    assert_contains(out, "\n0,0,red,,pickup,destination,3\n");
    assert_contains(out, "\n4,3,taxi,blue,putdown,,1\n");
    char totals[32];
    snprintf(totals, sizeof totals, "%d 400\n", rows);
    run(0, "awk -F, 'NR > 1 { states += $7 } END { print NR - 1, states }' policy.csv");
    assert_string_equal(out, totals);
}

TEST(one_seed_gives_the_same_bytes_at_any_batch_size)
{
    run(0, ABSTRACT "taxi.bin >whole && " ABSTRACT "- --batch 64 <taxi.bin | cmp - whole");
}

TEST(labels_stay_text)
{
    run(0, "printf 'a,b,action,next_a,next_b,reward,terminated,count\\n' >odd.csv && "
           "for b in 0 1; do printf '=1+1,%s,@go,,,1,1,99\\n=1+1,%s,no,,,0,1,99\\n"
           "\"x,y\",%s,@go,,,0,1,99\\n\"x,y\",%s,no,,,1,1,99\\n' $b $b $b $b; done >>odd.csv "
           "&& " ABSTRACT "odd.csv --policy -");
    assert_string_equal(out, "a,b,action,ignored,states\n'=1+1,,'@go,b,2\n\"x,y\",,no,b,2\n");
    run(0, ABSTRACT "odd.csv --json - | tr -d ' \\n'");
    assert_contains(out, "\"droppable\":[\"b\"]");
}

TEST(thin_data_is_called_thin)
{
    run(0, RELQ "explore taxi --steps 3000 -o thin.bin && " ABSTRACT "thin.bin");
    assert_contains(out, "none stands");
    assert_contains(out, "too little data to tell");
    assert_contains(out, "leaves the best actions in doubt");
}

/* As a known model, vent is irrelevant in all its contexts, and the mean value is 0.409080. */
TEST(sepsis_can_do_without_the_ventilator)
{
    skip_without(SEPSIS);
    double low, high, excess, most;
    run(0,
        RELQ "abstract " SEPSIS " --samples 64 --ignore vent --ignore glucose --json summary.json");
    assert_contains(out, "Droppable vent\n");
    assert_contains(out, "glucose is irrelevant where ");
    assert_contains(out, "the states by their visits");
    run(0, "cat summary.json");
    assert_json("{s{s{s{sF sF}} s{s{sF}}} s{sF}}", "policy", "full", "value", "low", &low, "high",
                &high, "reduced", "excess", "high", &excess, "settings", "max_loss", &most);
    assert_true(low < 0.409080 && 0.409080 < high && excess <= most);
}

TEST(any_one_cell_of_tictactoe_can_go)
{
    skip_without(TICTACTOE);
    run(0, RELQ "abstract " TICTACTOE " --split State --open-ends terminal --gamma 1 "
                "--untried unavailable --samples 32 --ignore State_1 --ignore State_5");
    assert_contains(out, "Droppable State_5\n");
    assert_contains(out, "being determined by the others: State_1, State_5");
}

TEST(mistakes_write_nothing)
{
    static const char *const usage[][2] = {
        {"abstract", "DATA"},
        {"abstract taxi.bin --max-loss -1 -o new", "max"},
        {"abstract taxi.bin --ignore colour -o new", "colour"},
        {"abstract taxi.bin -o new --policy new", "new"},
        {"abstract taxi.bin -o taxi.bin", "taxi.bin"},
    };
    static const char *const data[][2] = {
        {"abstract \"$CASES/bad-sum.csv\" -o new", "1.35"},
        {"abstract \"$CASES/paying-loop.csv\" --gamma 1 -o new", "s=A"},
        {"abstract \"$CASES/open-end.csv\" -o new", "--open-ends"},
    };
    assert_all_refused(2, usage, COUNT_OF(usage));
    assert_all_refused(1, data, COUNT_OF(data));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(taxi_gives_the_rule_its_file_and_its_policy),
        cmocka_unit_test(one_seed_gives_the_same_bytes_at_any_batch_size),
        cmocka_unit_test(labels_stay_text),
        cmocka_unit_test(thin_data_is_called_thin),
        cmocka_unit_test(sepsis_can_do_without_the_ventilator),
        cmocka_unit_test(any_one_cell_of_tictactoe_can_go),
        cmocka_unit_test(mistakes_write_nothing),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
