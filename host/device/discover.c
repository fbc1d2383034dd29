/* Finds the OpenCL devices, ranks them, and picks one. */
#include "base/error.h"
#include "device/opencl.h"

#include <stdlib.h>
#include <string.h>

#define MOST_PLATFORMS 16U
#define MOST_DEVICES 64U

typedef struct {
    cl_device_id id;
    relq_device_info info;
    unsigned kind, found; /* places in `kinds` and in the drivers' own order */
} listed_device;

static const char *const kinds[] = {"gpu", "accelerator", "integrated gpu", "cpu"};

static unsigned kind_of(cl_device_id id)
{
    cl_device_type type = 0;
    cl_bool shares_memory = CL_FALSE;
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_memory, &shares_memory, NULL);
    if (type & CL_DEVICE_TYPE_GPU)
        return shares_memory ? 2 : 0;
    return type & CL_DEVICE_TYPE_CPU ? 3 : 1;
}

static listed_device describe(cl_platform_id platform, cl_device_id id, unsigned found)
{
    listed_device device = {.id = id, .kind = kind_of(id), .found = found};
    relq_device_info *info = &device.info;
    info->kind = kinds[device.kind];
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info->platform, info->platform, NULL);
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof info->name, info->name, NULL);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof info->driver, info->driver, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info->compute_units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info->memory_bytes, NULL);
    return device;
}

static int compare_devices(const void *left, const void *right)
{
    const listed_device *a = left, *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->info.compute_units != b->info.compute_units)
        return a->info.compute_units > b->info.compute_units ? -1 : 1;
    return a->found < b->found ? -1 : 1;
}

static relq_status list_devices(listed_device *devices, unsigned *count, relq_error *error)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    *count = 0;
    for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &found) !=
            CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < found && *count < MOST_DEVICES; d++, ++*count)
            devices[*count] = describe(platforms[p], ids[d], *count);
    }
    if (*count == 0)
        return FAIL(error, RELQ_DEVICE_FAILED,
                    "no OpenCL device was found. For the processor, install PoCL "
                    "(pocl-opencl-icd). For an NVIDIA card in a container, put the line "
                    "libnvidia-opencl.so.1 in /etc/OpenCL/vendors/nvidia.icd");
    qsort(devices, *count, sizeof *devices, compare_devices);
    return RELQ_OK;
}

relq_status relq_device_list(relq_device_info *devices, size_t capacity, size_t *count,
                             relq_error *error)
{
    listed_device listed[MOST_DEVICES];
    unsigned found;
    *count = 0;
    TRY(list_devices(listed, &found, error));
    for (unsigned d = 0; d < found && d < capacity; d++)
        devices[d] = listed[d].info;
    *count = found;
    return RELQ_OK;
}

static bool is_chosen(const char *choice, const listed_device *device, unsigned index)
{
    char *end;
    unsigned long number = strtoul(choice, &end, 10);
    /* A long number is part of a name, as in 4090. */
    if (end != choice && *end == '\0' && number < MOST_DEVICES)
        return number == index;
    return strcasestr(device->info.name, choice) || strcasestr(device->info.platform, choice) ||
           strcasecmp(device->info.kind, choice) == 0;
}

relq_status opencl_choose(const char *choice, cl_device_id *id, relq_device_info *info,
                          relq_error *error)
{
    listed_device listed[MOST_DEVICES];
    unsigned count;
    TRY(list_devices(listed, &count, error));
    for (unsigned d = 0; d < count; d++) {
        if (!choice || is_chosen(choice, &listed[d], d)) {
            *id = listed[d].id;
            *info = listed[d].info;
            return RELQ_OK;
        }
    }
    return FAIL(error, RELQ_BAD_SETTING, "no device matches '%s'; `relq-gpu devices` lists them",
                choice);
}
