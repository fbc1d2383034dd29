#include "commands.h"
#include "console.h"
#include "options.h"
#include "outputs.h"

enum { MAX_DEVICES = 64 };

typedef struct {
    relq_device_info devices[MAX_DEVICES];
    relq_error checks[MAX_DEVICES];
    size_t count;
} device_survey;

static relq_status write_text(const void *result, FILE *stream, relq_error *error)
{
    const device_survey *found = result;
    relq_text_settings text = {0};
    console_fit(&text);
    return relq_report_devices_text(found->devices, found->checks, found->count, &text, stream,
                                    error);
}

static relq_status write_json(const void *result, FILE *stream, relq_error *error)
{
    const device_survey *found = result;
    return relq_report_devices_json(found->devices, found->checks, found->count, stream, error);
}

static bool self_test(size_t index, relq_error *outcome)
{
    char choice[32];
    snprintf(choice, sizeof choice, "%zu", index);
    relq_device *device = NULL;
    relq_status status = relq_device_open(choice, &device, outcome);
    if (status == RELQ_OK) {
        status = relq_device_check(device, outcome);
        relq_device_close(device);
    }
    outcome->status = status;
    return status == RELQ_OK;
}

void command_devices(int argc, const char **argv)
{
    output_set outputs = {.items = {{"--json", .write = write_json}}, .write_text = write_text};
    command_line line = {
        .about = "Lists the devices, best first, and runs the kernels on each against a known\n"
                 "answer. The first run on a device compiles them, which takes a while.\n",
        .examples = "  relq-gpu devices\n  relq-gpu analyze counts.bin --device 1\n",
        .groups = {{"Output:",
                    {{"json", "FILE", "the list; - is standard output",
                      .text = &outputs.items[0].path}}}}};
    options_read(&line, argc, argv);
    outputs_check(&outputs, NULL);

    relq_error error;
    device_survey found = {0};
    console_require(relq_device_list(found.devices, MAX_DEVICES, &found.count, &error), &error);
    found.count = found.count < MAX_DEVICES ? found.count : MAX_DEVICES;
    if (found.count == 1)
        console_warn(RELQ_NO_OPENCL_ADVICE);
    size_t failures = 0;
    for (size_t d = 0; d < found.count; d++)
        failures += !self_test(d, &found.checks[d]);
    outputs_write(&outputs, &found);
    if (failures)
        console_fail(RELQ_DEVICE_FAILED, "the self-test failed on %zu of %zu devices", failures,
                     found.count);
    options_free(&line);
}
