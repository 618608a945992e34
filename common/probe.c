#include "common/probe.h"

#include "common/arithmetic.h"

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    KERNEL_SIGSET_SIZE = 8,
    NO_SUCH_OPERATION = -1,
    /* Above this, one probe of many pages is cheaper than a probe of each. */
    FEW_PAGES = 4,
    PAGES_AT_ONCE = 128,
};

/* The kernel copies the mask in before it rejects the operation, and so changes nothing. */
static bool can_read_one(const void *page)
{
    return page &&
           (syscall(SYS_rt_sigprocmask, NO_SUCH_OPERATION, page, NULL, KERNEL_SIGSET_SIZE) == 0 ||
            errno != EFAULT);
}

/*
 * Copies a byte of each page to the stack. The kernel reads the sending side as the program would,
 * which is ten times as fast as process_vm_readv. A sandbox may forbid it, so false proves nothing.
 */
static bool can_read_many(const struct iovec *samples, size_t count)
{
    char bytes[PAGES_AT_ONCE];
    struct iovec copy = {bytes, count};

    /* Not getpid: the main thread may have exited, and its memory map goes with it. */
    return syscall(SYS_process_vm_writev, syscall(SYS_gettid), samples, count, &copy, 1UL, 0UL) ==
           (long)count;
}

static bool can_read(const struct iovec *samples, size_t count)
{
    if (count > FEW_PAGES && can_read_many(samples, count))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (!can_read_one(samples[i].iov_base))
            return false;
    }
    return true;
}

bool hrr_probe_range(const void *address, size_t size)
{
    uintptr_t page = hrr_round_down((uintptr_t)address, HRR_PAGE);
    uintptr_t end = (uintptr_t)address + size;
    bool is_readable = end >= (uintptr_t)address && end <= PTRDIFF_MAX;
    int saved_errno = errno;

    if (size == 0)
        return true;
    while (is_readable && page < end) {
        struct iovec samples[PAGES_AT_ONCE];
        size_t count = 0;

        for (; count < PAGES_AT_ONCE && page < end; page += HRR_PAGE)
            samples[count++] = (struct iovec){(void *)page, 1};
        is_readable = can_read(samples, count);
    }
    errno = saved_errno;
    return is_readable;
}
