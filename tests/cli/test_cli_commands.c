#include "cli/shell.h"

TEST(taxi_shows_where_the_destination_matters)
{
    run(0, RELQ "analyze taxi.bin");
    assert_contains(out, "Scores for ignoring destination, row down, col across");
    assert_contains(out, "gamma 0.99, tolerance 0.2");
    assert_string_equal(err, "");
    assert_null(strchr(out, '\033'));
    run(0, RELQ "analyze taxi.bin --ignore destination --show passenger=red --show passenger=taxi");
    assert_contains(out, "\npassenger=red                     passenger=taxi\n");
    assert_contains(out, "   2 0.00! 0.00! 0.00! 0.00! 0.00!\n");
}

TEST(options_reach_the_analysis)
{
    double gamma, tolerance, max_loss, confidence;
    json_int_t seed;
    int samples, contexts;
    run(0, RELQ "analyze taxi.bin --gamma .9 --tolerance=0.5 --max-loss 1e1 --confidence 0.75 "
                "--samples 33 --batch 16 --seed 9223372036854775807 --prior observed --device 0 "
                "--untried unavailable --ignore row,col --ignore destination --json -");
    assert_json("{s{sf sf sf sf si sI} s[{si} {}!]}", "settings", "gamma", &gamma, "tolerance",
                &tolerance, "max_loss", &max_loss, "confidence", &confidence, "samples", &samples,
                "seed", &seed, "tests", "contexts", &contexts);
    assert_true(gamma == 0.9 && tolerance == 0.5 && max_loss == 10 && confidence == 0.75);
    assert_true(samples == 33 && seed == INT64_MAX);
    assert_int_equal(contexts, 16);
    assert_contains(out, "\"prior\": \"observed\"");
    assert_contains(out, "\"untried\": \"unavailable\"");
}

TEST(json_has_the_fewest_digits_that_lose_nothing)
{
    run(0, "printf '%s\\n' 'x,action,reward,next_x,done' 0,a,1,0,1 | "
           "sed '1s/x,/\\\\0.10000000000000001,/g' | " RELQ
           "analyze - --tolerance 0.30000000000000004 --max-loss 3 --confidence 0.7999999999999999 "
           "--json -");
    assert_contains(out, "\"gamma\": 0.99,");
    assert_contains(out, "\"tolerance\": 0.30000000000000004,");
    assert_contains(out, "\"max_loss\": 3.0,");
    assert_contains(out, "\"confidence\": 0.7999999999999999,");
    assert_contains(out, "\"\\\\0.10000000000000001\"");
}

TEST(options_take_names_that_hold_commas)
{
    run(0, "{ echo 'p[0,1];p[0,2];p[0;z;action;reward;next_p[0,1];next_p[0,2];next_p[0;next_z;done'"
           "; for s in '0;0;0' '0;1;0' '1;0;0' '1;1;0'; do echo \"$s;5;a;1;;;;;1\"; done; "
           "} >commas.csv");
    run(0, RELQ "analyze commas.csv --ignore 'P[0,1] , z' --axes 'p[0,2],p[0' --show 'p[0,2]=1'");
    assert_contains(out, "ignoring p[0,1]+z, p[0,2] down, p[0 across");
    run(0, RELQ "export commas.csv --state 'p[0,2],p[0,1]' --bin-edges 'p[0,1]=1'");
    assert_contains(out, "\"p[0,2]\",\"p[0,1]\",action,");
    run(2, RELQ "analyze commas.csv --ignore 'p[0,1],z' --axes 'p[0,1]'");
    assert_contains(err, "cannot name p[0,1]");
}

TEST(a_table_alone_goes_to_standard_output)
{
    run(0, RELQ "analyze - --ignore y --contexts - <\"$CASES/overlapping-ties.csv\"");
    assert_string_equal(out, "ignored,x,y,states,score,p_irrelevant,p_value,verdict,action,reason\n"
                             "y,three,,3,0,0,0,relevant,,\ny,two,,2,1,1,1,irrelevant,b,\n");
    run(0, RELQ "analyze \"$CASES/no-reward.csv\" --q-values -");
    assert_contains(err, "warning: ");
    assert_memory_equal(out, "x,y,action,count,estimate,mean,sd\n0,0,a,500,0,0,0\n", 50);
}

TEST(reading_options_reach_the_reader)
{
    run(1, RELQ "analyze \"$CASES/open-end.csv\"");
    assert_contains(err, "--open-ends");
    run(0, "iconv -t UTF-16 \"$CASES/open-end.csv\" | " RELQ "analyze - --encoding UTF-16 "
           "--open-ends terminal --gamma 1 --prior observed --q-values -");
    assert_contains(out, "\nA,go,1,-2,");
}

TEST(explore_takes_each_kind_of_environment)
{
    int states, steps;
    run(0, RELQ "explore gridworld --size 4 --goal line --visits 5 -o grid.bin --json -");
    assert_json("{s{si} si}", "data", "decision_states", &states, "steps", &steps);
    assert_int_equal(states, 12);
    assert_int_equal(steps, 12 * 4 * 5);
    run(0, RELQ "explore grid.bin --steps 1000 --gamma 0.5 -o - | " RELQ "analyze -");
    assert_contains(out, "1,000 observations");
    assert_contains(out, "gamma 0.5,");
    run(0, RELQ "explore taxi -o same.bin && cmp taxi.bin same.bin");
    run(0, RELQ "explore taxi --seed 2 -o other.bin && ! cmp taxi.bin other.bin");
}

TEST(devices_pass_their_self_test)
{
    int passed;
    run(0, RELQ "devices");
    assert_contains(out, "self-test passed");
    run(0, RELQ "devices --json -");
    assert_json("{s[{sb}]}", "devices", "passed", &passed);
    assert_true(passed);
}

TEST(helps)
{
    run(0, RELQ "--version");
    assert_contains(out, relq_version());
    run(0, RELQ "--help");
    assert_contains(out, "relq-gpu explore taxi");
    run(0, RELQ "analyze --help");
    assert_contains(out, "--open-ends=terminal|unknown");
    run(0, RELQ "help explore");
    assert_contains(out, "--visits");
}

TEST(wrong_usage_exits_with_2)
{
    static const char *const cases[][2] = {
        {"", "Usage"},
        {"analyse", "did you mean analyze?"},
        {"analyze", "needs DATA"},
        {"analyze taxi.bin more", "one word too many"},
        {"analyze taxi.bin --gama=1", "did you mean --gamma?"},
        {"analyze taxi.bin --gamma", "missing argument"},
        {"analyze taxi.bin --contexts --json", "needs a value"},
        {"analyze taxi.bin --gamma 0,9", "takes a number"},
        {"analyze taxi.bin --gamma nan", "takes a number"},
        {"analyze taxi.bin --gamma 1.5", "at most 1"},
        {"analyze taxi.bin --tolerance -1", "at least 0"},
        {"analyze taxi.bin --samples 0", "whole number"},
        {"analyze taxi.bin --samples 10k", "whole number"},
        {"analyze taxi.bin --seed -1", "whole number"},
        {"analyze taxi.bin --seed 18446744073709551616", "whole number"},
        {"analyze taxi.bin --prior obs", "auto|observed"},
        {"analyze taxi.bin --ignore colour --json new", "colour"},
        {"analyze taxi.bin --ignore \"$(printf '\\033c')\"", "\\x1bc"},
        {"analyze taxi.bin --show passenger=pink", "its values are"},
        {"analyze taxi.bin --json - --contexts -", "both write to standard output"},
        {"analyze taxi.bin --json new --contexts ./new", "both write to"},
        {"analyze taxi.bin --json ./taxi.bin", "overwrite the input"},
        {"analyze - --json taxi.bin <taxi.bin", "overwrite the input"},
        {"explore taxi.bin -o taxi.bin", "overwrite the input"},
        {"analyze taxi.bin --json new --contexts new.csv.gz", "--contexts - | gzip >new.csv.gz"},
        {"analyze taxi.bin --ignore row+col", "a set is written A,B"},
        {"explore taxi", "-o FILE"},
        {"explore taxy -o new", "not taxi, gridworld or a file"},
        {"explore gridworld --fickle -o new", "for taxi"},
        {"explore taxi --steps 5 --visits 5 -o new", "only one"},
    };
    assert_all_refused(2, cases, COUNT_OF(cases));
}

TEST(a_failed_run_exits_with_1)
{
    static const char *const cases[][2] = {
        {"analyze absent.csv --json new", "absent.csv"},
        {"analyze \"$CASES/bad-sum.csv\" --json new", "1.35"},
        {"analyze \"$CASES/paying-loop.csv\" --gamma 1 --json new", "s=A"},
        {"analyze absent.csv --json new --contexts no/folder.csv", "cannot write no/folder.csv"},
        {"analyze absent.csv --json .", "cannot write ."},
        {"analyze taxi.bin --json new >/dev/full", "cannot write standard output: No space"},
        {"analyze taxi.bin --json new --contexts /dev/full >/dev/null", "/dev/full: No space"},
    };
    assert_all_refused(1, cases, COUNT_OF(cases));
}

TEST(one_failed_output_replaces_none)
{
    run(0, "echo old | tee first second && mkfifo feed && mkdir gone");
    /* The folder goes once the command, its outputs checked, opens its input. */
    run(1, "{ rmdir gone; cat taxi.bin; } >feed & " RELQ
           "analyze feed --contexts first --json gone/second");
    assert_contains(err, "cannot write gone/second");
    /* Room for the JSON, but not for the counts. */
    run(1, "ulimit -f 8; " RELQ "explore taxi --json first -o second");
    assert_contains(err, "second: File too large");
    run(0, "cat first second");
    assert_string_equal(out, "old\nold\n");
    assert_no_temporary_file();
}

TEST(a_closed_pipe_loses_no_file)
{
    run(0, "{ " RELQ "analyze taxi.bin --q-values - --json kept.json; echo $? >&2; } | head -n 1");
    assert_string_equal(err, "141\n");
    run(0, "cat kept.json");
    assert_json("{s[]}", "tests");
    assert_no_temporary_file();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(taxi_shows_where_the_destination_matters),
        cmocka_unit_test(options_reach_the_analysis),
        cmocka_unit_test(json_has_the_fewest_digits_that_lose_nothing),
        cmocka_unit_test(options_take_names_that_hold_commas),
        cmocka_unit_test(a_table_alone_goes_to_standard_output),
        cmocka_unit_test(reading_options_reach_the_reader),
        cmocka_unit_test(explore_takes_each_kind_of_environment),
        cmocka_unit_test(devices_pass_their_self_test),
        cmocka_unit_test(helps),
        cmocka_unit_test(wrong_usage_exits_with_2),
        cmocka_unit_test(a_failed_run_exits_with_1),
        cmocka_unit_test(one_failed_output_replaces_none),
        cmocka_unit_test(a_closed_pipe_loses_no_file),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
