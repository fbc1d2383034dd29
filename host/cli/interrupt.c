/* LLVM, inside PoCL, installs signal handlers of its own. So the signals stay blocked in every
 * thread, where no handler sees them, and one thread waits for them. */
#include "interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { GRACE_NANOSECONDS = 200000000, SIGNAL_STATUS = 128 };

static sigset_t watched;
static atomic_int arrived;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static void (*tidy_up)(void);

void interrupt_leave(int number)
{
    tidy_up();
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(SIGNAL_STATUS + number);
}

static void *await_signal(void *unused __attribute__((unused)))
{
    int number = SIGTERM;
    sigwait(&watched, &number);
    arrived = number;
    nanosleep(&(struct timespec){.tv_nsec = GRACE_NANOSECONDS}, NULL);
    interrupt_hold();
    interrupt_leave(number);
}

void interrupt_watch(void (*tidy)(void))
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t blocked;
    sigemptyset(&watched);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    for (size_t s = 0; s < sizeof endings / sizeof *endings; s++) {
        struct sigaction inherited;
        sigaction(endings[s], NULL, &inherited);
        sigaddset(&blocked, endings[s]);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&watched, endings[s]);
    }
    tidy_up = tidy;
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, await_signal, NULL) == 0)
        pthread_detach(watcher);
    else
        pthread_sigmask(SIG_UNBLOCK, &watched, NULL);
}

int interrupt_signal(void)
{
    return arrived;
}

void interrupt_hold(void)
{
    pthread_mutex_lock(&held);
}

void interrupt_release(void)
{
    pthread_mutex_unlock(&held);
}
