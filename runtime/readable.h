/* Following the program's pointers, any of which may be bad. */
#pragma once

#include "runtime/thread.h"

/* Whether all of a range can be read. It costs a system call, except on this thread's stack. */
bool hrr_capture_readable(const void *memory, size_t size);

/* Copies from the program's memory. Returns false, and never faults, if any of it is unreadable. */
bool hrr_capture_read(void *to, const void *from, size_t size);

bool hrr_is_readable_elsewhere(const void *memory, size_t size);

static inline bool hrr_is_on_stack(const void *memory, size_t size)
{
    const struct hrr_capture_thread *thread = &hrr_this_thread;
    uintptr_t start = (uintptr_t)memory;

    return thread->stack_in_use <= start && start < thread->stack_top &&
           size <= thread->stack_top - start;
}

/* hrr_capture_readable(), for the paths that every call takes. */
static inline bool hrr_is_readable(const void *memory, size_t size)
{
    return hrr_is_on_stack(memory, size) || hrr_is_readable_elsewhere(memory, size);
}

/* strnlen that never faults. Returns false if the text runs into unreadable memory. */
bool hrr_readable_string(const char *text, size_t limit, size_t *length);
