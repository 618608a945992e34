#include "runtime/readable.h"

#include "common/arithmetic.h"
#include "common/probe.h"

#include <string.h>

static bool page_is_readable(struct hrr_capture_thread *thread, uintptr_t page)
{
    for (size_t i = 0; i < thread->proven_count && i < HRR_PROVEN_PAGES; i++) {
        if (thread->proven[i] == page)
            return true;
    }
    if (!hrr_probe_range((const void *)(page * HRR_PAGE), 1))
        return false;
    thread->proven[thread->proven_count++ % HRR_PROVEN_PAGES] = page;
    return true;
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
    if (size > HRR_PROVEN_PAGES * HRR_PAGE)
        return hrr_probe_range(memory, size);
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
