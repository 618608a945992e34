/* What an SDK's runtime library exports, which its headers may not all declare. */
#pragma once

#include "codegen/base/pool.h"

struct hrr_exports {
    const char *library;     /* NULL if the SDK has none */
    struct hrr_list symbols; /* of HIP's functions, mangled ones too */
};

/* Of the library that lies beside this include folder. One that cannot be read is refused. */
struct hrr_exports hrr_exports_read(const char *include);
