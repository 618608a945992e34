/*
 * The modules, kernels and variables that the program has made known to the runtime. Knowing one
 * is cheap; it is noted in the archive, with its code, when a call first uses it.
 *
 * One lock guards all of it. Never call the runtime while holding it: the loader may be running a
 * constructor that waits for it. What has been noted is never freed, so no call loses its kernel.
 */
#pragma once

#include "common/arena.h"
#include "common/code_object/metadata.h"
#include "common/code_object/target.h"
#include "common/map.h"

#include <hrr/value.h>

enum hrr_symbol_kind {
    HRR_SYMBOL_KERNEL,
    HRR_SYMBOL_GLOBAL,
    HRR_SYMBOL_MANAGED,
    HRR_SYMBOL_TEXTURE,
    HRR_SYMBOL_SURFACE,
};

/* A kernel or variable as the program declared it. */
struct hrr_symbol {
    struct hrr_symbol *next; /* in its module */
    struct hrr_module *module;
    const void *handle;
    const char *name; /* lives as long as the module */
    enum hrr_symbol_kind kind;
    uint32_t serial; /* in the order of declaration */
    union {          /* NULL until noted */
        struct hrr_capture_kernel *kernel;
        struct hrr_capture_variable *variable;
    };
    struct hrr_variable_details *details; /* NULL for a kernel */
};

struct hrr_variable_details {
    size_t size;
    const void *initial;
    unsigned alignment;
    unsigned dimensions;
    bool constant;
    bool external;
    bool normalized;
};

/* A device variable that the program registered. It lives as long as the process. */
struct hrr_capture_variable {
    uint64_t id; /* of its note */
    size_t size;
    const char *name;
    /* For a managed variable, the program's pointer to its memory; else NULL. The runtime may
     * leave that pointer null until the first launch has returned. */
    void *const *managed;
    bool is_unloaded; /* needs the lock */
};

struct hrr_code_object {
    struct hrr_code_object *next;
    const char *entry_name;
    struct hrr_target target;
    struct hrr_payload payload;
    struct hrr_metadata *metadata; /* NULL if it cannot be read */
};

struct hrr_module {
    uint64_t id;            /* 0 until noted */
    const void *fat_binary; /* NULL for an image, which is only ours to read during its call */
    size_t devices_covered; /* how many of the used devices it has been stored for */
    int first_device;       /* the one that an image was loaded on */
    struct hrr_symbol *symbols;
    bool has_unindexed; /* some of its symbols cannot yet be found by handle */
    struct hrr_code_object *code_objects;
    /* For a module whose image gave no code. */
    const struct hrr_error *rejection; /* why, to be told if the loader gives none either */
    struct hrr_map loaded_earlier;     /* what the loader had before the image's call */
    bool loader_was_asked;
    struct hrr_arena arena;
};

/* The first frees its code objects; the second, the module too. It must have no symbols. */
void hrr_module_clear(struct hrr_module *module);
void hrr_module_free(struct hrr_module *module);

void hrr_registry_lock(void);
void hrr_registry_unlock(void);

/* Forgets what was noted, in the parent's part, and releases the lock that the fork took. */
void hrr_registry_after_fork(void);

/* Changes whenever a handle stops meaning what it did. Needs no lock. */
uint64_t hrr_registry_generation(void);

/* The rest need the lock. Those that allocate stop the recording if they cannot. */

/* Takes over a module from calloc, in place of any that had this handle. */
void hrr_registry_add_module(const void *handle, struct hrr_module *module);
struct hrr_module *hrr_registry_find_module(const void *handle);
struct hrr_module *hrr_registry_find_noted(uint64_t id);
void hrr_registry_remove_module(const void *handle);

/* Copies `symbol` and its details into its module. Of those with one handle, the first counts. */
void hrr_registry_add_symbol(const struct hrr_symbol *symbol);
struct hrr_symbol *hrr_registry_find_symbol(const void *handle);
