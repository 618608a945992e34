/* Whether the archives of a git revision still mean what they did. */
#pragma once

#include "codegen/base/pool.h"

struct hrr_compat {
    struct hrr_list losses; /* a line for each function or field that is gone or has changed */
    uint64_t old_version;   /* of the archive format */
    uint64_t new_version;
};

/* `schema` is the present text of schema.txt. */
bool hrr_compat_check(const char *root, const char *revision, const char *schema,
                      struct hrr_compat *compat, struct hrr_error *error);
