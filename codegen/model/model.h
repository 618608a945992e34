/* The facts of one release's headers: its functions, and every type that they reach. */
#pragma once

#include "codegen/base/refusal.h"
#include "codegen/model/ctype.h"

#define HRR_MODEL_FOLDER "generated/models"

enum hrr_definition_kind {
    HRR_DEFINITION_FUNCTION,
    HRR_DEFINITION_SLOT,
    HRR_DEFINITION_TYPEDEF,
    HRR_DEFINITION_ENUM,
    HRR_DEFINITION_STRUCT,
    HRR_DEFINITION_UNION,
    HRR_DEFINITION_INCOMPLETE, /* a struct that is only ever pointed to */
    HRR_DEFINITION_KINDS,
};

extern const char *const hrr_definition_words[HRR_DEFINITION_KINDS];

/* A parameter, field or enumerator. A field with no name is called `union` or `struct`. */
struct hrr_member {
    const char *name;
    const struct hrr_ctype *type; /* NULL for an enumerator */
    int64_t value;                /* of an enumerator; a field's offset in bytes */
    bool is_bit_field;
};

struct hrr_definition {
    enum hrr_definition_kind kind;
    const char *name; /* a member's type that has no name is called PARENT.MEMBER */
    struct hrr_origin origin;
    const struct hrr_ctype *type; /* what a typedef names, or a function returns */
    const char *symbol;           /* of a function with C++ linkage; else NULL */
    uint32_t size;
    struct hrr_list members;
};

struct hrr_header_model {
    const char *release; /* "6.4.3" */
    const char *version; /* as its headers state it, with a build number last: "6.4.43484" */
    unsigned major;
    unsigned minor;
    bool damaged; /* its file no longer holds the facts that hrrgen wrote */
    struct hrr_index functions;
    struct hrr_index slots; /* dispatch slots that differ from the public declaration */
    struct hrr_index types;
    struct hrr_list undeclared_slots; /* names that only a dispatch table has; not in the file */
};

void hrr_model_add(struct hrr_header_model *model, const struct hrr_definition *definition);

/* Follows typedefs until it meets a pointer, an array, or a name that is no typedef. */
const struct hrr_ctype *hrr_model_expand(const struct hrr_header_model *model,
                                         const struct hrr_ctype *type);

/* The enum, struct or union that a type names, through any typedefs; else NULL. */
const struct hrr_definition *hrr_model_definition(const struct hrr_header_model *model,
                                                  const struct hrr_ctype *type);

bool hrr_definition_is_signature(const struct hrr_definition *definition);
bool hrr_definition_has_fields(const struct hrr_definition *definition);
bool hrr_member_is_unnamed(const struct hrr_member *member);

uint32_t hrr_model_size(const struct hrr_header_model *model, const struct hrr_ctype *type);

/* Such as "hipError_t hipFree(void *ptr)". */
const char *hrr_function_spell(const struct hrr_definition *function);

/* Whether it is MAJOR.MINOR.PATCH, in numbers. */
bool hrr_release_name_is_valid(const char *name);

/*
 * Releases with one major and minor version are a series, and share a model. Series are numbered
 * in order. `name` may leave out the patch; 0 if it names no release.
 */
unsigned hrr_release_series(const char *name);
unsigned hrr_model_series(const struct hrr_header_model *model);

/* The text of a model's file. */
const char *hrr_model_format(const struct hrr_header_model *model);

/* Lines that are malformed are left out. `file` is for the origins of definitions. */
struct hrr_header_model *hrr_model_parse(const char *file, const char *release, const char *text);

/* A line of text for each difference, down to fields and enumerators. */
struct hrr_list hrr_model_compare(const struct hrr_header_model *old,
                                  const struct hrr_header_model *new);
