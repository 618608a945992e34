#include "common/probe.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    PAGES_AT_ONCE = 128,
    /* One system call moves less than 2 GiB. */
    LARGEST_COPY = 1 << 30,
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

static size_t rest_of_page(const char *address)
{
    return PAGE - (uintptr_t)address % PAGE;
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
            done += rest_of_page(sample);
        }
        outcome = read_pieces((struct iovec){bytes, count}, samples, count);
    }
    return outcome;
}

enum hrr_probe hrr_probe_copy(void *copy, const void *address, size_t size)
{
    enum hrr_probe outcome = HRR_PROBE_READABLE;

    if (size && !address)
        return HRR_PROBE_UNREADABLE;
    for (size_t done = 0; done < size && outcome == HRR_PROBE_READABLE; done += LARGEST_COPY) {
        size_t length = size - done < LARGEST_COPY ? size - done : LARGEST_COPY;
        struct iovec piece = {(char *)address + done, length};

        outcome = read_pieces((struct iovec){(char *)copy + done, length}, &piece, 1);
    }
    return outcome;
}

enum hrr_probe hrr_probe_string(const char *text, size_t limit, size_t *length)
{
    if (!text)
        return HRR_PROBE_UNREADABLE;
    for (*length = 0; *length < limit;) {
        const char *next = text + *length;
        size_t room = rest_of_page(next) < limit - *length ? rest_of_page(next) : limit - *length;
        enum hrr_probe outcome = hrr_probe_range(next, 1);
        size_t found;

        if (outcome != HRR_PROBE_READABLE)
            return outcome;
        found = strnlen(next, room);
        *length += found;
        if (found < room)
            break;
    }
    return HRR_PROBE_READABLE;
}
