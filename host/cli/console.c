#include "console.h"

#include "cluster.h"
#include "interrupt.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define PROGRESS_DELAY 0.5
#define PROGRESS_INTERVAL 0.1
#define ERASE_LINE "\r\033[K"

enum { EXIT_USAGE = 2, BAR_WIDTH = 24 };

static struct timespec started;
static atomic_bool bar_drawn;

void console_start(void)
{
    clock_gettime(CLOCK_MONOTONIC, &started);
    interrupt_watch(console_clear_progress);
}

double console_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - started.tv_sec) + 1e-9 * (double)(now.tv_nsec - started.tv_nsec);
}

static bool takes_escapes(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

/* 0 if not known. */
static uint32_t terminal_width(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

const relq_progress *console_progress_for(FILE *stream)
{
    return stream == stdout || isatty(fileno(stream)) ? NULL : &console_progress;
}

void console_fit(relq_text_settings *settings)
{
    const char *no_colour = getenv("NO_COLOR"), *columns = getenv("COLUMNS");
    settings->colour = takes_escapes(STDOUT_FILENO) && !(no_colour && *no_colour);
    settings->width = terminal_width(STDOUT_FILENO);
    if (!settings->width && columns)
        settings->width = (uint32_t)strtoul(columns, NULL, 10);
}

static void draw_bar(const char *stage, double fraction, double seconds)
{
    char bar[BAR_WIDTH + 1] = "", line[160];
    for (int place = 0; place < BAR_WIDTH; place++)
        bar[place] = place + 0.5 < fraction * BAR_WIDTH ? '#' : '-';
    if (fraction >= 0)
        snprintf(line, sizeof line, "[%s] %3.0f%% %s, %.0f s", bar, 100 * fraction, stage, seconds);
    else
        snprintf(line, sizeof line, "%s, %.0f s", stage, seconds);
    bar_drawn = true;
    fprintf(stderr, ERASE_LINE "%.*s", (int)terminal_width(STDERR_FILENO) - 1, line);
}

static bool report_progress(void *user __attribute__((unused)), const char *stage, double fraction)
{
    static double next_draw = PROGRESS_DELAY;
    double seconds = console_seconds();
    if (interrupt_signal())
        return false;
    if (seconds >= next_draw) {
        next_draw = seconds + PROGRESS_INTERVAL;
        bool in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
        if (in_foreground && takes_escapes(STDERR_FILENO))
            draw_bar(stage, fraction, seconds);
    }
    return true;
}

const relq_progress console_progress = {report_progress, NULL};

void console_clear_progress(void)
{
    if (atomic_exchange(&bar_drawn, false))
        fputs(ERASE_LINE, stderr);
}

static void print_message(const char *kind, const char *message)
{
    console_clear_progress();
    fprintf(stderr, "relq-gpu: %s", kind);
    relq_print_escaped(message, stderr);
    fputc('\n', stderr);
}

void console_warn(const char *message)
{
    print_message("warning: ", message);
}

void console_fail(relq_status status, const char *format, ...)
{
    if (interrupt_signal())
        interrupt_leave(interrupt_signal());
    char message[2 * sizeof(relq_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    print_message("", message);
    cluster_abort(status == RELQ_BAD_SETTING ? EXIT_USAGE : EXIT_FAILURE);
}

void console_require(relq_status status, const relq_error *error)
{
    if (status != RELQ_OK)
        console_fail(status, "%s", error->message);
}

void console_refuse_if(bool wrong, const char *message)
{
    if (wrong)
        console_fail(RELQ_BAD_SETTING, "%s", message);
}
