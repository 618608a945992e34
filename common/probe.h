/*
 * Looks at this process's memory without faulting, by asking the kernel to read it. A probe
 * costs a system call or more, keeps errno, and uses no signal handler or descriptor.
 */
#pragma once

#include <stddef.h>

enum hrr_probe {
    HRR_PROBE_READABLE,
    HRR_PROBE_UNREADABLE,
    HRR_PROBE_UNAVAILABLE, /* a sandbox forbids process_vm_readv */
};

/* Stops at the first unreadable page, so a false `size` of a terabyte costs little. */
enum hrr_probe hrr_probe_range(const void *address, size_t size);
