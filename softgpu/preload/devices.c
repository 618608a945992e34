/*
 * The C library's calls on an open device. What is not ours goes straight to the kernel, since an
 * allocator may call these before the next definition can be looked up.
 */
#include "common/interpose.h"
#include "softgpu/driver/blocks.h"
#include "softgpu/driver/driver.h"
#include "softgpu/memory/managed.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

HRR_INTERPOSED int ioctl(int descriptor, unsigned long request, ...)
{
    bool may_be_ours =
        _IOC_TYPE(request) == AMDKFD_IOCTL_BASE || _IOC_TYPE(request) == DRM_IOCTL_BASE;
    struct hrr_gpu *gpu;
    va_list rest;

    va_start(rest, request);
    void *arguments = va_arg(rest, void *);
    va_end(rest);
    if (!may_be_ours || !hrr_device_identify(descriptor, &gpu))
        return (int)syscall(SYS_ioctl, descriptor, request, arguments);

    int failure = hrr_device_control(request, arguments);
    if (failure)
        errno = failure;
    return failure ? -1 : 0;
}

/* The real driver hears of this from the kernel. */
static void notice_unmapping(void *address, size_t size)
{
    uint64_t start = (uintptr_t)address;

    if (hrr_driver_is_running() && start % HRR_PAGE == 0 && size > 0 && size <= HRR_LARGEST_SIZE)
        hrr_managed_forget((struct hrr_extent){start, start + hrr_round_up(size, HRR_PAGE)});
}

HRR_INTERPOSED void *mmap(void *address, size_t size, int protection, int flags, int descriptor,
                          off_t offset)
{
    struct hrr_gpu *gpu;

    if ((uint64_t)offset & HRR_DEVICE_OFFSET && hrr_driver_is_running() &&
        hrr_device_identify(descriptor, &gpu))
        return hrr_block_mmap(address, size, protection, flags, (uint64_t)offset);
    if (flags & MAP_FIXED)
        notice_unmapping(address, size);
    return hrr_host_pointer((uint64_t)syscall(SYS_mmap, address, size, (long)protection,
                                              (long)flags, (long)descriptor, offset));
}

HRR_INTERPOSED int munmap(void *address, size_t size)
{
    notice_unmapping(address, size);
    return (int)syscall(SYS_munmap, address, size);
}

HRR_ALSO_AS(mmap64, mmap);
