/* Measures, on all the given cores at once, the float32 multiply-adds and the bytes read in a
 * second, and prints them as JSON. Build with -O3 -march=native -ffp-contract=fast -pthread. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
typedef float reals __attribute__((vector_size(VECTOR_BYTES)));

enum {
    LANES = VECTOR_BYTES / sizeof(float),
    CHAINS = 12, /* enough to hide the latency of two units, and few enough for 16 registers */
    STEPS = 1 << 24,
    TRIES = 7,
    CACHED_BYTES = 16 << 10,
    MEMORY_BYTES = 1 << 30, /* over all the threads */
    MAX_THREADS = 1024
};

typedef struct {
    const reals *data;
    size_t bytes, passes;
    volatile float result; /* so that the work is not optimised away */
} job;

static void *multiply_add(void *argument)
{
    job *own = argument;
    reals chain[CHAINS], factor = own->data[0], term = own->data[1];
    for (int c = 0; c < CHAINS; c++)
        chain[c] = own->data[c] + (float)c;
    for (int step = 0; step < STEPS; step++)
        for (int c = 0; c < CHAINS; c++)
            chain[c] = chain[c] * factor + term;
    for (int c = 1; c < CHAINS; c++)
        chain[0] += chain[c];
    for (int lane = 0; lane < LANES; lane++)
        own->result += chain[0][lane];
    return NULL;
}

static void *read_through(void *argument)
{
    const job *own = argument;
    const volatile reals *data = own->data;
    size_t count = own->bytes / sizeof(reals), passes = own->passes;
    for (size_t pass = 0; pass < passes; pass++)
        for (size_t at = 0; at + 16 <= count; at += 16)
            for (size_t ahead = 0; ahead < 16; ahead++)
                (void)data[at + ahead];
    return NULL;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The best of a few tries, for a job that does `amount` in each thread. */
static double rate(void *(*work)(void *), job *jobs, size_t threads, double amount)
{
    double best = 0;
    for (int try = 0; try < TRIES; try++) {
        pthread_t running[MAX_THREADS];
        double start = now();
        for (size_t t = 0; t < threads; t++)
            if (pthread_create(&running[t], NULL, work, &jobs[t])) {
                fputs("limits: cannot start a thread\n", stderr);
                exit(1);
            }
        for (size_t t = 0; t < threads; t++)
            pthread_join(running[t], NULL);
        double found = amount * (double)threads / (now() - start);
        best = found > best ? found : best;
    }
    return best;
}

static double read_rate(job *jobs, size_t threads, size_t bytes, size_t passes)
{
    for (size_t t = 0; t < threads; t++) {
        jobs[t].bytes = bytes;
        jobs[t].passes = passes;
    }
    return rate(read_through, jobs, threads, (double)bytes * (double)passes);
}

int main(int argc, char **argv)
{
    size_t threads = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    if (threads < 1 || threads > MAX_THREADS) {
        fputs("Usage: limits THREADS\n", stderr);
        return 2;
    }
    reals *data = aligned_alloc(sizeof(reals), MEMORY_BYTES);
    if (!data) {
        perror("limits");
        return 1;
    }
    memset(data, 0x3E, MEMORY_BYTES); /* floats of about 0.19 */
    size_t share = MEMORY_BYTES / sizeof(reals) / threads;
    job jobs[MAX_THREADS];
    for (size_t t = 0; t < threads; t++)
        jobs[t] = (job){.data = data + t * share};

    double multiply_adds = rate(multiply_add, jobs, threads, (double)STEPS * CHAINS * LANES);
    double cache = read_rate(jobs, threads, CACHED_BYTES, 1 << 18);
    double memory = read_rate(jobs, threads, share * sizeof(reals), 1);
    printf("{\"multiply_adds\": %g, \"cache_bytes\": %g, \"memory_bytes\": %g, \"lanes\": %d, "
           "\"cache_size\": %ld}\n",
           multiply_adds, cache, memory, LANES,
           sysconf(_SC_LEVEL3_CACHE_SIZE) + (long)threads * sysconf(_SC_LEVEL2_CACHE_SIZE));
    free(data);
    return 0;
}
