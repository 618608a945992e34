/* What the parts of playback/engine/code/ share. It changes only in REBUILD and COMPARE. */
#pragma once

#include "archive/notes.h"
#include "common/buffer.h"
#include "common/code_object/metadata.h"
#include "common/map.h"
#include "model/code.h"
#include "playback/engine/call.h"
#include <pthread.h>

/* A file of --replace-kernel. */
struct hrr_replacement {
    const char *path;
    const char *symbol;       /* of its kernel, if that has another name than the recorded one */
    struct hrr_buffer bundle; /* of its code for the devices at hand */
    struct hrr_buffer object; /* the first code object in that */
    struct hrr_metadata *metadata;
    struct hrr_map loaded; /* its hipModule_t, by device */
    void **registered;     /* what __hipRegisterFatBinary gave, or NULL */
};

struct hrr_code_variable {
    void *managed;
    bool is_managed;
    _Alignas(16) unsigned char shadow[]; /* stands for the host symbol */
};

struct hrr_code {
    struct hrr_replay *replay;
    struct hrr_map objects;            /* by module id: struct hrr_object_list */
    struct hrr_map binaries;           /* by module id: what __hipRegisterFatBinary gave */
    struct hrr_map modules;            /* by module id: the hipModule_t that loaded it */
    struct hrr_map stubs;              /* by kernel id */
    struct hrr_map layouts;            /* by kernel id: struct hrr_kernel_layout */
    struct hrr_map variables;          /* by id: struct hrr_code_variable */
    struct hrr_map images;             /* by live module handle: its bytes, while loaded */
    struct hrr_map texture_references; /* by recorded address */
    struct hrr_replacement *replacements;
    struct hrr_map replaced_kernels; /* by kernel id: struct hrr_replacement */
    struct hrr_map replaced_modules; /* the same, by module id */
    pthread_mutex_t lines_lock;      /* any thread may use the next while it holds this */
    struct hrr_map lines; /* by kernel id and device: its Dwarf, or NULL if it has none */
};

/* What a runtime is to load for a module: a bundle, or what was recorded if that was none. */
bool hrr_code_image(const struct hrr_code *code, uint64_t module, struct hrr_buffer *image,
                    struct hrr_error *error);

/* The mangled name of the kernel that runs for this note: its own, or its replacement's. */
const char *hrr_code_kernel_symbol(const struct hrr_code *code, const struct hrr_value *note);
