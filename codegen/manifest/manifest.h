/* What people have decided about the API, merged from the manifest's files. */
#pragma once

#include "codegen/manifest/annotation.h"
#include "codegen/manifest/word.h"
#include "codegen/model/model.h"

#define HRR_CLASS_LIMIT (HRR_CLASS_UNCLASSIFIED + 1)

extern const char *const hrr_class_names[HRR_CLASS_LIMIT];

/* A signature for releases whose headers have none. */
struct hrr_declaration {
    struct hrr_origin origin;
    const char *like;
    const struct hrr_definition *signature; /* NULL if `like` is set */
    unsigned since;                         /* series of releases; 0 for no limit */
    unsigned until;
};

struct hrr_function_entry {
    const char *name;
    struct hrr_origin origin;
    enum hrr_class replay_class;
    const char *base; /* of an alias, which has nothing else but `per_thread` */
    bool per_thread;
    bool pending;
    const char *reason;
    const char *trust_slot;
    const char *mangled;
    const char *capture;
    const char *replay;
    const struct hrr_node *effect; /* NULL for none */
    bool states_effect;            /* even if that is `none` */
    struct hrr_list traits;        /* nodes */
    struct hrr_index parameters;   /* annotations */
    const struct hrr_annotation *returns;
    const struct hrr_declaration *declaration;
};

struct hrr_handle_entry {
    const char *name;
    struct hrr_list types; /* nodes */
    const char *untranslatable;
    uint64_t reserved_below;
};

/* An entry of `types` or `variants`. */
struct hrr_type_entry {
    const char *name;
    struct hrr_origin origin;
    const struct hrr_annotation *whole; /* of a typedef; else NULL */
    struct hrr_index fields;            /* annotations, by path */
};

struct hrr_binding_entry {
    const char *role;
    const char *architecture;
    struct hrr_list functions; /* nodes */
};

struct hrr_manifest {
    struct hrr_index functions;
    struct hrr_index handles;
    struct hrr_index types;
    struct hrr_index variants;
    struct hrr_index bindings; /* by "ROLE ARCHITECTURE" */
    struct hrr_index words[HRR_WORD_KINDS];
    struct hrr_index origins; /* of every entry, by its key */
    bool unreadable;          /* a file is missing from all this */
};

/* Merges one file in. It refuses what can be seen to be wrong without the headers. */
void hrr_manifest_add(struct hrr_manifest *manifest, const char *file, const char *text);

/* Reads an entry of a class's section. */
struct hrr_function_entry *hrr_function_entry_parse(const struct hrr_node *node,
                                                    enum hrr_class replay_class);
