/*
 * Looks at this process's memory without faulting, by asking the kernel to read it. A probe
 * costs a system call or more, keeps errno, and uses no signal handler or descriptor.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether all of it can be read. A false `size` of a terabyte stops at the first bad page. */
bool hrr_probe_range(const void *address, size_t size);
