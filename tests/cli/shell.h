/* Runs the command from a shell, as users do, in a scratch folder. */
#ifndef RELQ_TESTS_CLI_SHELL_H
#define RELQ_TESTS_CLI_SHELL_H

#include "support/testing.h"

#include <ftw.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

static char scratch[] = "/tmp/relq-test-XXXXXX";
static char out[1 << 17], err[1 << 14]; /* what the last script wrote */

/* In the script, $RELQ is the command and $CASES the folder of small cases. */
static inline pid_t shell_start(const char *script, int input, int output, int errors)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    /* A test runner may have left these ignored. */
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    setsid();
    execl("/bin/sh", "sh", "-c", script, (char *)NULL);
    _exit(127);
}

static inline void take_text(int descriptor, char *text, size_t size)
{
    ssize_t length = pread(descriptor, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    close(descriptor);
}

static inline void run(int expected_status, const char *script)
{
    int input = memfd_create("in", 0), output = memfd_create("out", 0),
        errors = memfd_create("err", 0), status = 0;
    waitpid(shell_start(script, input, output, errors), &status, 0);
    close(input);
    take_text(output, out, sizeof out);
    take_text(errors, err, sizeof err);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != expected_status)
        fail_msg("%s: wait status %#x, not exit %d\n%s", script, (unsigned)status, expected_status,
                 err);
}

static inline void assert_no_temporary_file(void)
{
    run(0, "ls -A");
    assert_null(strstr(out, ".tmp"));
}

static inline int shell_setup(void **state __attribute__((unused)))
{
    setenv("RELQ", RELQ_COMMAND, 1);
    setenv("CASES", CASE_FILE(""), 1);
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    unsetenv("COLUMNS");
    if (!mkdtemp(scratch) || chdir(scratch) != 0)
        return -1;
    run(0, "\"$RELQ\" explore taxi -o taxi.bin");
    return 0;
}

static inline int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                               int kind __attribute__((unused)),
                               struct FTW *place __attribute__((unused)))
{
    return remove(path);
}

static inline int shell_teardown(void **state __attribute__((unused)))
{
    return nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

#define RELQ "\"$RELQ\" "

/* Unpacks the last output, as json_unpack does. */
static inline void assert_json(const char *format, ...)
{
    json_error_t problem;
    json_t *root = json_loads(out, 0, &problem);
    va_list targets;
    va_start(targets, format);
    int failed = !root || json_vunpack_ex(root, &problem, 0, format, targets);
    va_end(targets);
    json_decref(root);
    if (failed)
        fail_msg("%s in %s", problem.text, out);
}

/* Each case is the words after the command, and part of its message. */
static inline void assert_all_refused(int status, const char *const (*cases)[2], size_t count)
{
    for (size_t c = 0; c < count; c++) {
        char script[256];
        snprintf(script, sizeof script, RELQ "%s", cases[c][0]);
        run(status, script);
        assert_contains(err, cases[c][1]);
        assert_string_equal(out, "");
    }
    run(0, "test ! -e new");
    assert_no_temporary_file();
}

#endif
