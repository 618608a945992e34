/* The models joined with the manifest: all that the output says, before it is spelled in C. */
#pragma once

#include "codegen/manifest/draft.h"

/* The numbers that tables use are places in these sorted lists of names. */
struct hrr_vocabulary {
    struct hrr_list words[HRR_WORD_KINDS];
    struct hrr_list handles;
    struct hrr_list capture_hooks;
    struct hrr_list replay_hooks;
};

/* A function in one release. */
struct hrr_api_form {
    const struct hrr_definition *definition; /* NULL if the release lacks it */
    bool declared;                           /* false if the definition is only a guess */
    const struct hrr_type *arguments;        /* with no offsets or size: the compiler finds those */
    const struct hrr_field *result;
};

struct hrr_api_parameter {
    const char *name;
    const struct hrr_annotation *annotation; /* NULL for none */
    struct hrr_list spellings;               /* its names in all releases */
};

struct hrr_api_function {
    const char *name;
    const struct hrr_function_entry *own;   /* NULL if the manifest does not mention it */
    const struct hrr_function_entry *entry; /* its own or its base's; empty for a default */
    const struct hrr_api_function *base;    /* itself unless it is an alias */
    enum hrr_class replay_class;
    const char *reason;
    struct hrr_list parameters;
    struct hrr_api_form *forms; /* by release */
    size_t newest;              /* the last release that has it */
    bool is_new;                /* the baseline has not accepted it */
    /* What it resembles, if it is new and so has been refused; else NULL. */
    const struct hrr_api_function *lookalike;
};

struct hrr_api {
    const struct hrr_manifest *manifest;
    struct hrr_list models; /* oldest first */
    struct hrr_vocabulary vocabulary;
    struct hrr_list functions; /* by name */
    struct hrr_index functions_by_name;
    struct hrr_draft *draft;
};

/* The function's entry in the manifest, or else its newest declaration. */
struct hrr_origin hrr_api_origin(const struct hrr_api_function *function);

/* How many functions have each class. */
void hrr_api_count_classes(const struct hrr_api *api, size_t counts[HRR_CLASS_LIMIT]);

/* The release whose types stand for `release`: itself if it has the function, else the nearest. */
size_t hrr_api_nearest_form(const struct hrr_api *api, const struct hrr_api_function *function,
                            size_t release);
