/* C++ names, for people. A name that is not mangled, or is malformed, stays as it is. */
#pragma once

#include <stdbool.h>

/* Cut short, and ending in "...", if long. It is not escaped. */
struct hrr_demangled {
    char text[512];
};

/* Such as "scale<float>": with no result type or parameters. */
struct hrr_demangled hrr_demangle(const char *mangled);

/* Such as "void scale<float>(float*, int)". */
struct hrr_demangled hrr_demangle_signature(const char *mangled);

/* Whether `typed` is the mangled name, or either form above. */
bool hrr_demangle_matches(const char *mangled, const char *typed);
