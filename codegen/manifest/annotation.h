/* The words that say what a parameter, field or result means. docs/manifest.md defines them. */
#pragma once

#include "codegen/manifest/node.h"
#include "codegen/model/ctype.h"

struct hrr_annotation {
    struct hrr_origin origin;
    const char *text; /* as written */
    uint16_t flags;   /* of enum hrr_field_flag */
    bool address;
    bool opaque;
    bool bytes;
    /* The values of the words that take one; NULL where absent. */
    const char *handle;
    const char *codec;
    const char *count;
    const char *tag;
    const char *name;
    const char *role;
    const struct hrr_ctype *as;
    struct hrr_list when; /* enumerators */
};

/* Words that are unknown, repeated or at odds are refused. NULL only for a NULL node. */
const struct hrr_annotation *hrr_annotation_parse(const struct hrr_node *node);

/* Whether it gives the innermost pointer a meaning. */
bool hrr_annotation_has_meaning(const struct hrr_annotation *annotation);
