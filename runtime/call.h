/*
 * One HIP call while it is being recorded, and the services that hooks, codecs and the memory
 * observers share. A call passes through these steps, all on the program's own thread:
 *
 *   enter    the inputs are walked (codecs run), the observers attach, the entry is committed
 *   forward  the runtime makes the call
 *   leave    the outputs are walked, the observers attach, the return is committed
 *
 * Until the call is over, the thread's other HIP calls go straight to the runtime, unrecorded.
 * errno is saved and restored around all of it, so code here may clobber it.
 */
#pragma once

#include "common/api.h"
#include "common/error.h"

#include <hrr/value.h>

struct hrr_encoder;
struct hrr_capture_kernel;
struct hrr_capture_thread;
struct hrr_module;
struct hrr_plan;
struct hrr_writer;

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
    void *memory_state;
    /* Why this one call cannot be replayed, or NULL. Must outlive the call. */
    const char *unreplayable;
    /* What the call's image became, until the runtime gives it a handle; else NULL. */
    struct hrr_module *module;
    const struct hrr_plan *plan; /* NULL if the call is not being recorded */
    struct hrr_capture_thread *thread;
};

/* The steps. A hook takes all three in order, or hrr_capture_forward() alone to leave no record. */
void hrr_capture_enter(struct hrr_capture_call *call);
void hrr_capture_forward(struct hrr_capture_call *call);
void hrr_capture_leave(struct hrr_capture_call *call);

/*
 * Starts an attachment: to the entry until the call is forwarded, then to the return. Write exactly
 * one value to the encoder. For the observers around a call; never from inside a codec.
 */
struct hrr_encoder *hrr_capture_attach(struct hrr_capture_call *call, const char *name);

/* Stores bytes that are known to be readable. On false, recording has stopped and said why. */
bool hrr_capture_store(const void *data, size_t size, struct hrr_payload *payload);

/* This process's writer, for other ways to store. Pass any failure to hrr_capture_stop(). */
struct hrr_writer *hrr_capture_writer(void);

/* Ends the recording with one line and marks the archive incomplete. The program carries on. */
void hrr_capture_stop(const struct hrr_error *error);

/* hrr_capture_stop() for an allocation that failed. */
void hrr_capture_out_of_memory(void);

/* Notes and warns of something that weakens a replay, once for each kind and text. */
void hrr_capture_caveat(const char *kind, const char *format, ...) HRR_PRINTF(2, 3);

/* The same, for something that hides calls from us: a replay can then only be inconclusive. */
void hrr_capture_blind_spot(const char *kind, const char *format, ...) HRR_PRINTF(2, 3);

/* The layouts of the loaded runtime. */
const struct hrr_release *hrr_capture_release(void);

/*
 * Makes a call of our own, unrecorded, and returns its status: hipErrorNotSupported if the runtime
 * lacks it. The program's next hipGetLastError() still gives what it would have given without it.
 * Only from within a call.
 */
int hrr_capture_ask(unsigned api, const void *arguments);

/* Whether all of a range can be read. It costs a system call, except on this thread's stack. */
bool hrr_capture_readable(const void *memory, size_t size);

/* Copies from the program's memory. Returns false, and never faults, if any of it is unreadable. */
bool hrr_capture_read(void *to, const void *from, size_t size);

/* A device variable that the program registered. It lives as long as the process. */
struct hrr_capture_variable {
    uint64_t id; /* of its note */
    size_t size;
    const char *name;
    /* For a managed variable, the program's pointer to its memory; else NULL. The runtime may
     * leave that pointer null until the first launch has returned. */
    void *const *managed;
};

/* The variable behind a host symbol, noted along with its module; NULL if there is none. */
const struct hrr_capture_variable *hrr_capture_variable_find(const void *symbol, int device);

/*
 * The managed variables of the modules used so far, each already noted. The list only grows, and
 * the count is one atomic load. An item is NULL once its library has been unloaded.
 */
size_t hrr_capture_managed_count(void);
const struct hrr_capture_variable *hrr_capture_managed_at(size_t index);
