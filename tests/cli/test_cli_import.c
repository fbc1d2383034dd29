#include "cli/shell.h"

#include <poll.h>
#include <sys/inotify.h>

#define HEADER "x,y,action,next_x,next_y,reward,terminated\n"

static void put(const char *path, const char *text)
{
    FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    fputs(text, stream);
    assert_int_equal(fclose(stream), 0);
}

static int setup(void **state)
{
    if (shell_setup(state) != 0)
        return -1;
    put("a.csv", HEADER "0,u,go,1,v,1,0\n1,v,go,,,5,1\n");
    put("b.csv", "reward,Y,next_y,action,next_x,X,terminated\n3,u,v,go,1,0,0\n7,w,u,back,0,-1,0\n");
    put("first.csv", "x,action,next_x,reward\n0,go,1,1\n");
    put("second.csv", "x,action,next_x,reward\n1,go,2,2\n");
    put("third.csv", "x,action,next_x,reward\n2,go,0,3\n");
    put("model.csv", "x,action,next_x,reward,terminated,probability\n0,go,1,1,0,1\n");
    put("rest.csv", "x,action,next_x,reward,terminated,probability\n1,go,,1,1,1\n");
    run(0, RELQ "explore gridworld --size 80 --visits 9 -o large.bin");
    return 0;
}

TEST(variables_match_by_name_and_rewards_pool)
{
    run(0, RELQ "import a.csv -o ab.bin - <b.csv");
    assert_contains(out, "2 inputs");
    run(0, RELQ "export ab.bin");
    assert_string_equal(out, "x,y,action,next_x,next_y,reward,terminated,count,reward_scatter\n"
                             "-1,w,back,0,u,7,0,1,0\n0,u,go,1,v,2,0,2,2\n1,v,go,,,5,1,1,0\n");
}

TEST(the_parts_of_an_export_add_up_to_the_whole)
{
    run(0, RELQ "export taxi.bin -o taxi.csv && head -n 3000 taxi.csv | gzip >top.gz && "
                "sed 2,3000d taxi.csv >./-rest.csv");
    assert_string_equal(out, "");
    run(0, RELQ "import --output=again.bin -- top.gz -rest.csv && cmp taxi.bin again.bin");
}

TEST(a_store_grows_and_keeps_its_discount)
{
    double gamma;
    int observations;
    run(0, RELQ "import --gamma 0.5 a.csv -o store.bin");
    run(0, RELQ "import store.bin b.csv -o store.bin --json -");
    assert_json("{s{sf si}}", "data", "gamma", &gamma, "observations", &observations);
    assert_true(gamma == 0.5 && observations == 4);
    run(0, RELQ "import a.csv b.csv --gamma 0.5 -o whole.bin && cmp store.bin whole.bin");
    run(1, RELQ "import store.bin first.csv -o store.bin");
    run(0, "cmp store.bin whole.bin");
}

TEST(imports_into_one_store_at_once_lose_nothing)
{
    int observations;
    run(0, RELQ "import a.csv -o shared.bin");
    run(0, "for i in 1 2 3 4 5 6; do (sleep 0.05; cat b.csv) | " RELQ
           "import shared.bin - -o shared.bin & done; wait");
    run(0, RELQ "inspect shared.bin --json -");
    assert_json("{s{si}}", "data", "observations", &observations);
    assert_int_equal(observations, 2 + 6 * 2);
}

TEST(a_state_left_in_another_input_is_no_open_end)
{
    run(0, RELQ "import first.csv second.csv third.csv -o - | " RELQ "export -");
    assert_contains(out, "\n0,go,1,1,0,1,0\n1,go,2,2,0,1,0\n2,go,0,3,0,1,0\n");
    run(0, RELQ "import first.csv second.csv --open-ends terminal -o - | " RELQ "export -");
    assert_contains(out, "\n0,go,1,1,0,1,0\n1,go,2,2,1,1,0\n");
    run(0, RELQ "import first.csv second.csv --open-ends unknown -o open.bin");
    assert_contains(out, "1 state reached but never left");
    run(1, RELQ "import first.csv second.csv -o none.bin");
    assert_contains(err, "second.csv enters state x=2, which no input leaves");
    run(1, "cat first.csv | " RELQ "import - second.csv --open-ends terminal -o none.bin");
    assert_contains(err, "but second.csv goes on from there");
}

TEST(a_stated_end_stays_an_end)
{
    put("ends.csv", "x,action,next_x,reward,terminated\n0,go,1,1,1\n");
    run(0, RELQ "import ends.csv second.csv --open-ends terminal -o - | " RELQ "export -");
    assert_contains(out, "\n0,go,1,1,1,1,0\n1,go,2,2,1,1,0\n");
}

TEST(an_episode_that_stops_does_so_whoever_goes_on_from_its_state)
{
    put("short.csv", "episode,x,action,reward\n1,0,go,1\n1,1,,\n");
    put("long.csv", "episode,x,action,reward\n1,1,go,2\n1,2,,\n");
    run(1, RELQ "import short.csv long.csv --state x -o none.bin");
    assert_contains(err, "--open-ends");
    run(0, RELQ "import short.csv long.csv --state x --open-ends terminal -o - | " RELQ "export -");
    assert_contains(out, "\n0,go,1,1,1,1,0,1\n1,go,2,2,1,1,0,1\n");
}

#define SHAPED " --split id=row:2,col:3 --cost price --bin-edges row=1 "

TEST(options_shape_the_tables_and_spare_the_store)
{
    put("day1.csv", "id,action,next_id,price,terminated\n0,go,4,1,0\n4,go,5,2,1\n");
    put("day2.csv", "id,action,next_id,price,terminated\n1,go,3,1,0\n3,go,5,2,1\n");
    run(0, RELQ "import day1.csv day2.csv" SHAPED "-o both.bin");
    run(0, RELQ "import day1.csv" SHAPED "-o days.bin");
    run(0, RELQ "import days.bin day2.csv" SHAPED "-o days.bin && cmp days.bin both.bin");
    run(1, RELQ "import days.bin day2.csv" SHAPED "--state row -o days.bin");
    assert_contains(err, "days.bin has the variable 'col'");
    run(0, RELQ "import days.bin day2.csv" SHAPED "--state row -o rows.bin");
    assert_contains(out, "1 variable,");
    run(2, RELQ "import a.csv b.csv --bin-quantiles x=2 -o none.bin");
    assert_contains(err, "bins of its own");
}

TEST(known_models_may_complete_one_another)
{
    run(0, RELQ "import model.csv rest.csv -o - | " RELQ "analyze - --gamma 1 --q-values -");
    assert_contains(out, "\n0,go,1,2,");
}

TEST(inputs_that_do_not_fit_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"import a.csv first.csv -o none.bin",
         "a.csv has the variable 'y', but first.csv does not"},
        {"import first.csv a.csv -o none.bin",
         "a.csv has the variable 'y', but first.csv does not"},
        {"import first.csv model.csv -o none.bin", "model.csv is a known model, but first.csv"},
        {"import model.csv copy.csv -o none.bin", "model.csv and copy.csv both give probabilities"},
        {"import half.bin b.csv ninth.bin -o none.bin",
         "half.bin records a discount of 0.5, but ninth.bin records 0.9"},
        {"import a.csv absent.csv -o none.bin", "absent.csv"},
        {"import first.csv broken.csv -o none.bin", "broken.csv: line 2"},
    };
    put("broken.csv", "x,action,next_x,reward\n1,go,2,much\n");
    run(0, "cp model.csv copy.csv && " RELQ "import a.csv --gamma 0.5 -o half.bin && " RELQ
           "import a.csv --gamma 0.9 -o ninth.bin");
    assert_all_refused(1, cases, COUNT_OF(cases));
    run(0, "test ! -e none.bin && " RELQ "import half.bin ninth.bin --gamma 0.7 -o chosen.bin");
    assert_contains(out, "gamma 0.7");
}

TEST(no_input_is_lost_or_counted_twice)
{
    static const char *const cases[][2] = {
        {"import a.csv", "needs -o"},
        {"import -o none.bin", "needs TABLE"},
        {"import a.csv b.csv -o b.csv", "only a plain counts file can be added to"},
        {"import a.csv b.csv -o none.bin --json ./b.csv", "would overwrite an input"},
        {"import - -o b.csv <b.csv", "would overwrite an input"},
        {"import b.csv -o - >>b.csv", "would overwrite an input"},
        {"import a.csv ./a.csv -o none.bin", "would count twice"},
        {"import - - -o none.bin", "would count twice"},
        {"export b.csv -o b.csv", "would overwrite the input"},
    };
    run(0, "cp b.csv b.kept");
    assert_all_refused(2, cases, COUNT_OF(cases));
    run(0, "cmp b.csv b.kept");
}

#define KEEP_OLD "rm -rf safe && mkdir safe && cp taxi.bin safe/old"
#define OLD_IS_WHOLE "cmp taxi.bin safe/old"

TEST(a_full_disk_leaves_the_old_file_whole)
{
    static const char *const scripts[] = {"ulimit -f 64; " RELQ "import large.bin -o safe/old",
                                          "ulimit -f 64; " RELQ "export large.bin -o safe/old",
                                          "ulimit -f 64; " RELQ
                                          "import safe/old --gamma 0.5 -o safe/old"};
    for (size_t s = 0; s < COUNT_OF(scripts); s++) {
        run(0, KEEP_OLD);
        run(1, scripts[s]);
        assert_contains(err, "safe/old: File too large");
        run(0, OLD_IS_WHOLE " && ls -A safe");
        assert_string_equal(out, "old\n");
    }
}

/* Sends SIGKILL at the first write into the folder. False if the command had finished writing. */
static bool killed_midway(const char *script)
{
    run(0, KEEP_OLD);
    int watch = inotify_init(), sink = memfd_create("out", 0);
    assert_true(inotify_add_watch(watch, "safe", IN_MODIFY) >= 0);
    pid_t child = shell_start(script, sink, sink, sink);
    struct pollfd ready = {watch, POLLIN, 0};
    int written = poll(&ready, 1, 60000);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    close(watch);
    close(sink);
    assert_int_equal(written, 1);
    run(0, "ls -A safe");
    return strstr(out, ".tmp") != NULL;
}

TEST(a_killed_write_leaves_the_old_file_whole)
{
    static const char *const scripts[] = {"exec nice " RELQ "import large.bin -o safe/old",
                                          "exec nice " RELQ "export large.bin -o safe/old"};
    for (size_t s = 0; s < COUNT_OF(scripts); s++) {
        /* The signal races with the write, and only a run that it wins shows anything. */
        for (int attempt = 0; !killed_midway(scripts[s]); attempt++)
            assert_true(attempt < 20);
        run(0, OLD_IS_WHOLE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_match_by_name_and_rewards_pool),
        cmocka_unit_test(the_parts_of_an_export_add_up_to_the_whole),
        cmocka_unit_test(a_store_grows_and_keeps_its_discount),
        cmocka_unit_test(imports_into_one_store_at_once_lose_nothing),
        cmocka_unit_test(a_state_left_in_another_input_is_no_open_end),
        cmocka_unit_test(a_stated_end_stays_an_end),
        cmocka_unit_test(an_episode_that_stops_does_so_whoever_goes_on_from_its_state),
        cmocka_unit_test(options_shape_the_tables_and_spare_the_store),
        cmocka_unit_test(known_models_may_complete_one_another),
        cmocka_unit_test(inputs_that_do_not_fit_are_refused_by_name),
        cmocka_unit_test(no_input_is_lost_or_counted_twice),
        cmocka_unit_test(a_full_disk_leaves_the_old_file_whole),
        cmocka_unit_test(a_killed_write_leaves_the_old_file_whole),
    };
    return cmocka_run_group_tests(tests, setup, shell_teardown);
}
