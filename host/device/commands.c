/* Buffers and launches on an OpenCL queue. */
#include "base/error.h"
#include "device/opencl.h"

relq_status opencl_check(cl_int code, const char *doing, relq_error *error)
{
    if (code == CL_SUCCESS)
        return RELQ_OK;
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
        code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE)
        return FAIL(error, RELQ_NO_MEMORY, "the device lacks the memory %s (OpenCL error %d)",
                    doing, code);
    return FAIL(error, RELQ_DEVICE_FAILED, "the device failed %s (OpenCL error %d)", doing, code);
}

relq_status device_allocate(relq_device *device, buffer_id buffer, size_t bytes, relq_error *error)
{
    device_release(device, buffer);
    cl_int code;
    cl_mem_flags flags = buffer == BUFFER_MODEL ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    device->buffers[buffer] = clCreateBuffer(device->context, flags, bytes, NULL, &code);
    return opencl_check(code, "to hold this problem", error);
}

relq_status device_clear(relq_device *device, buffer_id buffer, size_t bytes, relq_error *error)
{
    const cl_uint zero = 0;
    return opencl_check(clEnqueueFillBuffer(device->queue, device->buffers[buffer], &zero,
                                            sizeof zero, 0, bytes, 0, NULL, NULL),
                        "to clear a buffer", error);
}

relq_status device_write(relq_device *device, buffer_id buffer, size_t offset, const void *data,
                         size_t bytes, relq_error *error)
{
    if (bytes == 0)
        return RELQ_OK;
    return opencl_check(clEnqueueWriteBuffer(device->queue, device->buffers[buffer], CL_TRUE,
                                             offset, bytes, data, 0, NULL, NULL),
                        "to take its input", error);
}

relq_status device_read(relq_device *device, buffer_id buffer, void *data, size_t bytes,
                        relq_error *error)
{
    return opencl_check(clEnqueueReadBuffer(device->queue, device->buffers[buffer], CL_TRUE, 0,
                                            bytes, data, 0, NULL, NULL),
                        "to give its results", error);
}

relq_status device_launch(relq_device *device, kernel_id kernel, const launch_record *launch,
                          uint32_t width, uint32_t height, relq_error *error)
{
    cl_kernel handle = device->kernels[kernel];
    cl_int code = clSetKernelArg(handle, 0, sizeof *launch, launch);
    for (cl_uint buffer = 0; buffer < BUFFER_COUNT && code == CL_SUCCESS; buffer++)
        code = clSetKernelArg(handle, buffer + 1, sizeof(cl_mem), &device->buffers[buffer]);
    size_t group = device->group_sizes[kernel];
    size_t groups = kernel == KERNEL_SOLVE ? width : (width + group - 1) / group;
    size_t local[] = {group, 1}, global[] = {groups * group, height};
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(device->queue, handle, 2, NULL, global, local, 0, NULL, NULL);
    return opencl_check(code, "to run a kernel", error);
}

relq_status device_finish(relq_device *device, relq_error *error)
{
    return opencl_check(clFinish(device->queue), "to finish a kernel", error);
}

void device_release(relq_device *device, buffer_id buffer)
{
    if (!device->buffers[buffer])
        return;
    clFinish(device->queue);
    clReleaseMemObject(device->buffers[buffer]);
    device->buffers[buffer] = NULL;
}
