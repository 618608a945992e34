/* The parameters, results and fields of one release, while they are given their meanings. */
#pragma once

#include "codegen/join/api.h"

/* What the manifest says, keyed as one release's model names things. */
struct hrr_scope {
    const struct hrr_api *api;
    const struct hrr_header_model *model;
    struct hrr_index annotations;    /* by "STRUCT.FIELD", or by typedef */
    struct hrr_index entries;        /* of `types`, by struct */
    struct hrr_index handle_types;   /* kinds, by typedef */
    struct hrr_index handle_targets; /* kinds, by the struct pointed to */
    struct hrr_index enumerators;    /* members, by name */
    struct hrr_index known[2];       /* finished types, by leniency and name */
    struct hrr_list unannotated;     /* subjects whose annotation is yet to be guessed */
    unsigned depth;
};

struct hrr_scope *hrr_scope_create(const struct hrr_api *api, const struct hrr_header_model *model);

/* A parameter, result or field that is to be given a meaning. */
struct hrr_subject {
    const char *name;
    const char *label;        /* for refusals: "parameter 'ptr'" */
    struct hrr_origin origin; /* where its annotation is, or belongs */
    const struct hrr_ctype *type;
    const struct hrr_annotation *annotation; /* never NULL */
    struct hrr_list spellings;               /* the names by which its siblings may call it */
    const struct hrr_type *meaning;          /* of its whole type, once that is known */
    uint32_t offset;
    bool is_parameter;
    bool lenient; /* it never reaches the runtime at replay, so a pointer may stay unexplained */

    /* For guessing the annotation that it lacks. */
    const char *path;         /* of that annotation, in the draft; NULL for no guess */
    struct hrr_list siblings; /* the members among which it is declared */
    size_t position;
    const struct hrr_subject *holder;         /* of the struct or union that it is a field of */
    const struct hrr_api_function *lookalike; /* of the function that it is a parameter of */
    bool is_unexplained_arm;
};

/* What is unknown about a pointer that was refused as unexplained. */
enum hrr_gap {
    HRR_GAP_NONE,
    HRR_GAP_TARGET, /* what kind of thing it points to */
    HRR_GAP_HANDLE, /* the same, for a pointer to a struct that the headers hide */
    HRR_GAP_EXTENT, /* its direction, or the number of its elements */
    HRR_GAP_SIZE,   /* the size of what it points to */
};

/* `annotation` may be NULL, and `fallback` is then the subject's origin. */
struct hrr_subject *hrr_subject_create(const char *name, const char *label,
                                       const struct hrr_ctype *type,
                                       const struct hrr_annotation *annotation,
                                       struct hrr_origin fallback);

/* The sibling enum that chooses the arm of a union in this subject, or likely does; else NULL. */
const struct hrr_member *hrr_subject_find_tag(const struct hrr_scope *scope,
                                              const struct hrr_subject *subject);

/* What lies under all of a type's pointers and arrays. */
const struct hrr_type *hrr_type_innermost(const struct hrr_type *type);

enum hrr_gap hrr_type_gap(const struct hrr_type *type);

bool hrr_type_is_integer(const struct hrr_type *type);
