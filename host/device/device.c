/* Starts a device in the background, and closes it. */
#include "base/error.h"
#include "device/opencl.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MEBIBYTE (1ULL << 20)

static void set_traits(relq_device *device)
{
    device_traits *traits = &device->traits;
    bool processor = strcmp(traits->info.kind, "cpu") == 0;
    uint32_t units = traits->info.compute_units ? traits->info.compute_units : 1;
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &traits->most_bytes,
                    NULL);
    traits->block = device->shape.lanes * device->shape.columns;
    /* A processor wants a batch in its cache; a GPU wants about 1,024 work-items on every unit. */
    size_t group = device->group_sizes[KERNEL_SOLVE];
    traits->groups = processor ? units : units * (uint32_t)(group < 64 ? 16 : 1024 / group + 1);
    traits->batch_bytes = processor ? 16 * MEBIBYTE : 512 * MEBIBYTE;
    /* PoCL compiles a kernel anew for a grid of 65,535 or more. */
    traits->most_items = processor ? 1U << 15 : 1U << 20;
}

/* Some drivers compile a kernel only when it is first launched. */
static relq_status warm_up(relq_device *device, relq_error *error)
{
    launch_record no_work = {0};
    TRY(device_allocate(device, BUFFER_JOBS_TAKEN, sizeof(u32), error));
    TRY(device_clear(device, BUFFER_JOBS_TAKEN, sizeof(u32), error));
    for (int k = 0; k < KERNEL_COUNT; k++)
        TRY(device_launch(device, (kernel_id)k, &no_work, 1, 1, error));
    return device_finish(device, error);
}

static relq_status start(relq_device *device, relq_error *error)
{
    TRY(opencl_choose(device->choice, &device->id, &device->traits.info, error));
    cl_int code;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    TRY(opencl_check(code, "to start", error));
    device->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    TRY(opencl_check(code, "to make a queue", error));
    TRY(opencl_build_kernels(device, error));
    set_traits(device);
    return warm_up(device, error);
}

static void *start_in_background(void *opened)
{
    relq_device *device = opened;
    device->start_error.status = start(device, &device->start_error);
    return NULL;
}

relq_status relq_device_open(const char *choice, relq_device **device, relq_error *error)
{
    relq_device *opened = calloc(1, sizeof *opened);
    *device = NULL;
    if (!opened)
        return FAIL_MEMORY(error);
    opened->choice = choice ? strdup(choice) : NULL;

    /* The driver's threads inherit this mask, which leaves Ctrl-C to the caller's own. */
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    opened->starting = (!choice || opened->choice) &&
                       pthread_create(&opened->starter, NULL, start_in_background, opened) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!opened->starting) {
        relq_device_close(opened);
        return FAIL_MEMORY(error);
    }
    *device = opened;
    return RELQ_OK;
}

relq_status device_ready(relq_device *device, const relq_progress *progress, device_traits **traits,
                         relq_error *error)
{
    while (device->starting) {
        TRY(progress_report(progress, "starting the device", -1, error));
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += 50000000;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        device->starting = pthread_timedjoin_np(device->starter, NULL, &until) != 0;
    }
    *traits = &device->traits;
    if (device->start_error.status != RELQ_OK && error)
        *error = device->start_error;
    return device->start_error.status;
}

void relq_device_close(relq_device *device)
{
    if (!device)
        return;
    if (device->starting)
        pthread_join(device->starter, NULL);
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        device_release(device, (buffer_id)buffer);
    opencl_release_kernels(device);
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    free(device->choice);
    free(device);
}
