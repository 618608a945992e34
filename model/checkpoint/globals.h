/* Globals in a checkpoint. Code objects name them all, and notes only those that calls used. */
#pragma once

#include "model/checkpoint/contents.h"

/* A variable in a module's own memory. */
struct hrr_global {
    uint64_t module; /* the id of its note */
    const char *name;
    uint64_t size;
    int device;
    uint64_t address;  /* recorded */
    uint64_t variable; /* the id of its note, or 0 */
};

/* Whether a global is kept by its bytes. Managed variables and textures have calls of their own. */
bool hrr_global_is_plain(const struct hrr_process *process, const struct hrr_global *global);

/* Looks it up, which binds its recorded address. */
void hrr_checkpoint_global(struct hrr_script *script, const struct hrr_inventory *inventory,
                           const struct hrr_global *global);

/* Writes every global that a kernel or a call may have changed. */
void hrr_checkpoint_globals(struct hrr_script *script, const struct hrr_inventory *inventory,
                            const struct hrr_gpu_access *gpu);
