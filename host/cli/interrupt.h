/* Ctrl-C, SIGTERM and SIGHUP. The library stops through its progress callback; where it cannot, as
 * in a driver's compiler, the process ends a moment later anyway. */
#ifndef RELQ_CLI_INTERRUPT_H
#define RELQ_CLI_INTERRUPT_H

/* Call before any other thread starts. From then on a closed pipe, or a file past its size limit,
 * is a failed write. `tidy` runs, on any thread, before a signal ends the process. */
void interrupt_watch(void (*tidy)(void));

/* The signal that arrived, or 0. */
int interrupt_signal(void);

/* Between these the process is not ended from outside, so it can remove its temporary files. */
void interrupt_hold(void);
void interrupt_release(void);

/* Dies of the signal, which is what makes a shell's loop stop too. */
_Noreturn void interrupt_leave(int number);

#endif
