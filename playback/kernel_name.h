/* The names of recorded kernels, for people. */
#pragma once

#include "common/demangle/demangle.h"

#include <hrr/archive.h>

/* The demangled name of the kernel whose note has this id. */
static inline struct hrr_demangled hrr_kernel_whole_name(const struct hrr_process *process,
                                                         uint64_t kernel)
{
    const struct hrr_value *note = hrr_process_note(process, "kernel", kernel);

    return hrr_demangle(hrr_value_text(hrr_value_find(note, "name"), "an unknown kernel"));
}

/* The same for text, where a long one is shortened. */
static inline struct hrr_demangled hrr_kernel_name_of(const struct hrr_process *process,
                                                      uint64_t kernel)
{
    return hrr_name_shorten(hrr_kernel_whole_name(process, kernel).text);
}
