/* An effect, role, trait or codec, with what it declares. docs/manifest.md defines the keys. */
#pragma once

#include "codegen/manifest/node.h"

enum hrr_word_kind {
    HRR_WORD_EFFECT,
    HRR_WORD_ROLE,
    HRR_WORD_TRAIT,
    HRR_WORD_CODEC,
    HRR_WORD_KINDS,
};

/* "effect" and so on. */
extern const char *const hrr_word_kinds[HRR_WORD_KINDS];

/* One item of `needs` or `takes`, such as "out address" or "width|columns". */
struct hrr_role_use {
    struct hrr_origin origin;
    struct hrr_list roles; /* names, of which any one meets a need */
    const char *direction; /* as written */
    uint16_t flags;        /* the parameter must have one of these */
    bool is_needed;
};

struct hrr_word {
    const char *name;
    struct hrr_origin origin;
    struct hrr_list uses;  /* of an effect or trait */
    struct hrr_list types; /* of a role: nodes; none for a number */
    bool is_written;       /* of a role: the call writes the memory behind it */
};

const struct hrr_word *hrr_word_parse(const struct hrr_node *node, enum hrr_word_kind kind);
