#include "common/probe.h"

#include "common/arithmetic.h"

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGES_AT_ONCE = 128,
};

static enum hrr_probe read_pieces(struct iovec copy, const struct iovec *pieces, size_t count)
{
    int saved_errno = errno;
    /* Not getpid: the main thread may have exited, and its memory map goes with it. */
    ssize_t copied = process_vm_readv((pid_t)syscall(SYS_gettid), &copy, 1, pieces, count, 0);
    enum hrr_probe outcome = HRR_PROBE_UNREADABLE;

    if (copied == (ssize_t)copy.iov_len)
        outcome = HRR_PROBE_READABLE;
    else if (copied < 0 && errno != EFAULT)
        outcome = HRR_PROBE_UNAVAILABLE;
    errno = saved_errno;
    return outcome;
}

enum hrr_probe hrr_probe_range(const void *address, size_t size)
{
    enum hrr_probe outcome = HRR_PROBE_READABLE;
    size_t done = 0;

    if (size > PTRDIFF_MAX || (size && (!address || (uintptr_t)address > PTRDIFF_MAX - size)))
        return HRR_PROBE_UNREADABLE;
    while (done < size && outcome == HRR_PROBE_READABLE) {
        struct iovec samples[PAGES_AT_ONCE];
        char bytes[PAGES_AT_ONCE];
        size_t count = 0;

        for (; count < PAGES_AT_ONCE && done < size; count++) {
            char *sample = (char *)address + done;

            samples[count] = (struct iovec){sample, 1};
            done += hrr_rest_of_page(sample);
        }
        outcome = read_pieces((struct iovec){bytes, count}, samples, count);
    }
    return outcome;
}
