/* The names of recorded kernels, for people. */
#pragma once

#include <hrr/archive.h>

struct hrr_kernel_name {
    char text[512];
};

/* Demangled, and cut short if long. It is not escaped. */
struct hrr_kernel_name hrr_kernel_name_show(const char *mangled);

/* The same for the kernel whose note has this id. */
struct hrr_kernel_name hrr_kernel_name_of(const struct hrr_process *process, uint64_t kernel);

/* Whether `typed` is the mangled name, or the demangled one with or without its parameters. */
bool hrr_kernel_name_matches(const char *mangled, const char *typed);
