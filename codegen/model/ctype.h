/*
 * A C type, as models and the manifest spell it: a name, then any number of `*`, `const` and
 * `[N]`, each of which applies to all that is on its left. `function` stands for any function.
 */
#pragma once

#include "common/api.h"

enum hrr_ctype_kind {
    HRR_CTYPE_NAME,
    HRR_CTYPE_POINTER,
    HRR_CTYPE_ARRAY,
};

struct hrr_ctype {
    enum hrr_ctype_kind kind;
    bool is_const;
    const char *name;
    const struct hrr_ctype *element;
    uint32_t length;
};

/* A name that needs no definition. */
struct hrr_builtin {
    const char *name;
    enum hrr_shape shape;
    uint32_t size;
};

const struct hrr_builtin *hrr_builtin_find(const char *name);

struct hrr_ctype *hrr_ctype_named(const char *name);
struct hrr_ctype *hrr_ctype_pointer(const struct hrr_ctype *element);
struct hrr_ctype *hrr_ctype_array(const struct hrr_ctype *element, uint32_t length);

/* NULL if it is malformed. */
const struct hrr_ctype *hrr_ctype_parse(const char *text);
const char *hrr_ctype_spell(const struct hrr_ctype *type);

/* The name under all pointers and arrays. */
const char *hrr_ctype_base(const struct hrr_ctype *type);
