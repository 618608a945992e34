/* C++ names, for people. A name that is not mangled, or is malformed, stays as it is. */
#pragma once

#include <stdbool.h>

/* Cut short, and ending in "...", if long. It is not escaped. */
struct hrr_demangled {
    char text[4096];
};

/* Such as "scale<float>": with no result type or parameters. */
struct hrr_demangled hrr_demangle(const char *mangled);

/* Such as "void scale<float>(float*, int)". */
struct hrr_demangled hrr_demangle_signature(const char *mangled);

/* For text: a long name keeps its start, and ends in "...#" and a hash that keeps it distinct. */
struct hrr_demangled hrr_name_shorten(const char *name);

static inline struct hrr_demangled hrr_demangle_short(const char *mangled)
{
    return hrr_name_shorten(hrr_demangle(mangled).text);
}

/* Whether `typed` is the mangled name, or any form above. */
bool hrr_demangle_matches(const char *mangled, const char *typed);
