/* One HIP call while it is being recorded, as hooks, codecs and the memory observers see it. */
#pragma once

#include "common/api.h"

struct hrr_encoder;
struct hrr_capture_kernel;
struct hrr_capture_thread;
struct hrr_module;
struct hrr_plan;

struct hrr_capture_call {
    unsigned api; /* HRR_API_...; `function->base` is what it is an alias of */
    const struct hrr_function *function;
    const struct hrr_signature *signature; /* in the layouts of the loaded runtime */
    void *arguments;                       /* the function's `struct hrr_args_NAME` */
    union hrr_result *result;              /* set once `returned` is */
    bool returned;
    bool succeeded; /* it returned hipSuccess, or returns no status */
    int device;     /* the thread's current device on entry */
    /* The kernel that the call names, once the inputs are walked; else NULL. */
    const struct hrr_capture_kernel *kernel;
    /* Where a codec writes its one value. */
    struct hrr_encoder *encoder;
    /* The memory observers' own, from entry to return. NULL at first. */
    struct hrr_capture_observation *observation;
    /* Why this one call cannot be replayed, or NULL. Must outlive the call. */
    const char *unreplayable;
    /* What the call's image became, until the runtime gives it a handle; else NULL. */
    struct hrr_module *module;
    const struct hrr_plan *plan; /* NULL if the call is not being recorded */
    struct hrr_capture_thread *thread;
};

/*
 * Starts an attachment: to the entry until the call is forwarded, then to the return. Write exactly
 * one value to the encoder. For the observers around a call; never from inside a codec.
 */
struct hrr_encoder *hrr_capture_attach(struct hrr_capture_call *call, const char *name);
