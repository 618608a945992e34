/* Following the program's pointers, any of which may be bad. See also runtime/call.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* strnlen that never faults. Returns false if the text runs into unreadable memory. */
bool hrr_readable_string(const char *text, size_t limit, size_t *length);
