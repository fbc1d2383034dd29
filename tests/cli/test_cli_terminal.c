/* The command on a terminal of its own: colour, width, the progress bar and signals. */
#include "cli/shell.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

enum { PATIENCE_MILLISECONDS = 300000 };

typedef struct {
    int keyboard; /* also gives what is shown */
    pid_t child;
    size_t length; /* of what was shown, in `out` */
} terminal;

static terminal terminal_start(const char *command)
{
    terminal screen = {.keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    assert_int_equal(unlockpt(screen.keyboard), 0);
    ioctl(screen.keyboard, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 70});
    const char *name = ptsname(screen.keyboard);
    int side = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
    /* Opening it by name makes it the new session's controlling terminal. */
    char script[256];
    snprintf(script, sizeof script, "exec <%s; %s", name, command);
    screen.child = shell_start(script, side, side, side);
    close(side);
    out[0] = '\0';
    return screen;
}

/* Until `words` are shown, or with NULL until the command ends. */
static void terminal_await(terminal *screen, const char *words)
{
    while (!words || !strstr(out, words)) {
        bool ready =
            poll(&(struct pollfd){screen->keyboard, POLLIN, 0}, 1, PATIENCE_MILLISECONDS) > 0;
        if (!ready || screen->length == sizeof out - 1) {
            kill(screen->child, SIGKILL);
            fail_msg("the command hangs after: %s", out);
        }
        ssize_t length =
            read(screen->keyboard, out + screen->length, sizeof out - 1 - screen->length);
        if (length <= 0)
            break;
        screen->length += (size_t)length;
        out[screen->length] = '\0';
    }
    assert_contains(out, words ? words : "");
}

/* Returns the wait status. */
static int terminal_finish(terminal *screen)
{
    int status = 0;
    terminal_await(screen, NULL);
    waitpid(screen->child, &status, 0);
    close(screen->keyboard);
    return status;
}

TEST(colours_the_grids_and_fits_them_to_the_width)
{
    terminal screen = terminal_start(RELQ "analyze taxi.bin");
    assert_int_equal(terminal_finish(&screen), 0);
    assert_contains(out, "m0.00!\033[0m");
    assert_contains(out, "\npassenger=blue                    passenger=green\r\n");
    screen = terminal_start("NO_COLOR=1 " RELQ "analyze taxi.bin");
    assert_int_equal(terminal_finish(&screen), 0);
    assert_contains(out, " 0.00! 0.00! ");
    assert_null(strstr(out, "\033[0m"));
}

TEST(keeps_a_binary_file_off_the_screen)
{
    terminal screen = terminal_start(RELQ "explore taxi -o -");
    int status = terminal_finish(&screen);
    assert_int_equal(WEXITSTATUS(status), 2);
}

static void assert_stops_cleanly(const char *command, const char *sign_of_work, int number)
{
    run(0, "echo old >result");
    terminal screen = terminal_start(command);
    terminal_await(&screen, sign_of_work);
    if (number == SIGINT)
        assert_int_equal(write(screen.keyboard, "\003", 1), 1);
    else
        kill(screen.child, number);
    int status = terminal_finish(&screen);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), number);
    run(0, "cat result");
    assert_string_equal(out, "old\n");
    assert_no_temporary_file();
}

TEST(signals_stop_long_work)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t s = 0; s < COUNT_OF(signals); s++)
        assert_stops_cleanly("exec " RELQ "analyze taxi.bin --samples 10000000 --contexts result",
                             "% ", signals[s]);
    assert_stops_cleanly("exec " RELQ "explore taxi --steps 100000000000 -o result", "% ", SIGINT);
}

TEST(ctrl_c_stops_a_write_that_nobody_reads)
{
    run(0, "mkfifo stuck");
    assert_stops_cleanly("exec " RELQ "analyze taxi.bin --q-values stuck --json result 3<>stuck",
                         "act on the verdict", SIGINT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_the_grids_and_fits_them_to_the_width),
        cmocka_unit_test(keeps_a_binary_file_off_the_screen),
        cmocka_unit_test(signals_stop_long_work),
        cmocka_unit_test(ctrl_c_stops_a_write_that_nobody_reads),
    };
    return cmocka_run_group_tests(tests, shell_setup, shell_teardown);
}
