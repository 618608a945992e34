#include "runtime/readable.h"

#include "common/arithmetic.h"
#include "common/probe.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    KERNEL_SIGSET_SIZE = 8,
    NO_SUCH_OPERATION = -1,
    POPULATE_READ = 22, /* madvise's, from Linux 5.14 on */
    /* Above this, one probe of many pages is cheaper than a probe of each. */
    FEW_PAGES = 4,
};

/*
 * The kernel copies the mask in before it rejects the operation, and so changes nothing. Unlike
 * process_vm_readv, this reads a driver's mappings too, and sandboxes allow it.
 */
static bool kernel_can_read(uintptr_t page)
{
    return page != 0 && (syscall(SYS_rt_sigprocmask, NO_SUCH_OPERATION, page * HRR_PAGE, NULL,
                                 KERNEL_SIGSET_SIZE) == 0 ||
                         errno != EFAULT);
}

static bool page_is_readable(struct hrr_capture_thread *thread, uintptr_t page)
{
    for (size_t i = 0; i < thread->proven_count && i < HRR_PROVEN_PAGES; i++) {
        if (thread->proven[i] == page)
            return true;
    }
    if (!kernel_can_read(page))
        return false;
    thread->proven[thread->proven_count++ % HRR_PROVEN_PAGES] = page;
    return true;
}

/*
 * Faults the pages in as reading would, in one walk, and fails where reading would. An emulator may
 * accept any advice, so page 0 must be refused. False proves nothing.
 */
static bool kernel_can_populate(uintptr_t start, uintptr_t end)
{
    start -= start % HRR_PAGE;
    return madvise((void *)start, end - start, POPULATE_READ) == 0 &&
           madvise(NULL, HRR_PAGE, POPULATE_READ) != 0;
}

bool hrr_is_readable_elsewhere(const void *memory, size_t size)
{
    struct hrr_capture_thread *thread = &hrr_this_thread;
    uintptr_t start = (uintptr_t)memory;
    uintptr_t end = start + size;

    if (end < start)
        return false;
    if (size == 0)
        return true;
    if (size > FEW_PAGES * HRR_PAGE &&
        (kernel_can_populate(start, end) || hrr_probe_range(memory, size) == HRR_PROBE_READABLE))
        return true;
    for (uintptr_t page = start / HRR_PAGE; page <= (end - 1) / HRR_PAGE; page++) {
        if (!page_is_readable(thread, page))
            return false;
    }
    return true;
}

bool hrr_capture_readable(const void *memory, size_t size)
{
    return hrr_is_readable(memory, size);
}

bool hrr_capture_read(void *to, const void *from, size_t size)
{
    if (!hrr_capture_readable(from, size))
        return false;
    if (size)
        memcpy(to, from, size);
    return true;
}

bool hrr_readable_string(const char *text, size_t limit, size_t *length)
{
    for (*length = 0; *length < limit;) {
        const char *next = text + *length;
        size_t room = hrr_rest_of_page(next);

        if (room > limit - *length)
            room = limit - *length;
        if (!hrr_capture_readable(next, 1))
            return false;
        size_t found = strnlen(next, room);
        *length += found;
        if (found < room)
            break;
    }
    return true;
}
