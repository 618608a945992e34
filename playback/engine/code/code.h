/*
 * The recorded program's device code, as the loaded runtime knows it.
 *
 * The fat binaries that the program used are registered again before the first call, with stand-ins
 * for its host stubs and symbols. Images are loaded by the calls that loaded them.
 */
#pragma once

#include "playback/engine/call.h"

/* The devices are known, and can run the recorded code. */
struct hrr_code *hrr_code_new(struct hrr_replay *replay, struct hrr_error *error);

/*
 * Whether the kernel whose note has this id is named by a host stub, as hipLaunchKernel takes it.
 * If not, it is named by a hipFunction_t, as hipModuleLaunchKernel takes it.
 */
bool hrr_code_is_stub(const struct hrr_replay *replay, uint64_t kernel);

/* What stands for a variable's host symbol in calls such as hipGetSymbolAddress, or NULL. */
void *hrr_code_symbol(struct hrr_code *code, uint64_t variable);

/* The live memory of a managed variable. NULL if it is none, or the runtime has not made it. */
void *hrr_code_managed_address(struct hrr_code *code, uint64_t variable);

/* Follows the calls that load and unload modules, once they have succeeded. */
void hrr_code_after(struct hrr_replay_call *call);

/* The code object that holds a kernel, or its replacement. */
struct hrr_kernel_code {
    void *bytes; /* for the caller to free */
    size_t size;
    const char *target; /* as in its note */
    bool is_certain;    /* false if the runtime had several to choose from */
};

bool hrr_code_of_kernel(const struct hrr_code *code, uint64_t kernel, int device,
                        struct hrr_kernel_code *found, struct hrr_error *error);

/* The live address of a variable that the code object of `call->kernel` defines, or NULL. */
void *hrr_code_global(const struct hrr_replay_call *call, const char *name, size_t size);

/* The same for a variable of a registered module, on the current device. */
void *hrr_code_registered_global(const struct hrr_code *code, uint64_t module, const char *name,
                                 size_t size);
