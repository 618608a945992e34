/* What capture keeps for each of the program's threads. Only that thread touches it. */
#pragma once

#include "runtime/window/gate.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HRR_MOST_PARAMETERS = 24, /* of any function */
    HRR_PROVEN_PAGES = 4,
};

/* See runtime/last_error.h. */
struct hrr_last_error {
    int owed;         /* to hipGetLastError and hipPeekAtLastError; 0 for nothing */
    int owed_command; /* to HIP 7's hipExtGetLastError, which tells of the last call alone */
};

struct hrr_capture_thread {
    struct hrr_capture_call *call;       /* in progress, or NULL */
    struct hrr_stream *stream;           /* NULL until it is needed, and after a fork */
    struct hrr_routines *routines;       /* one block for free(), or NULL */
    struct hrr_launch_keys *launch_keys; /* the same */
    uint32_t identity;
    int device;
    bool device_is_used;
    int program_errno;
    struct hrr_last_error last_error;
    struct hrr_thread_window window;
    /* Both 0 if unknown. */
    uintptr_t stack_bottom;
    uintptr_t stack_top;
    /* From this call's frame up, the stack is readable. UINTPTR_MAX on a fiber's own stack. */
    uintptr_t stack_in_use;
    uintptr_t frame; /* of the call in progress */
    /* The numbers of pages that this call has found readable. */
    size_t proven_count;
    uintptr_t proven[HRR_PROVEN_PAGES];
    /* How many elements each counted output had room for on entry. */
    uint64_t room[HRR_MOST_PARAMETERS];
};

/* A preloaded library is there from the start, so it may use the model that needs no call. */
#define HRR_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern HRR_THREAD_LOCAL struct hrr_capture_thread hrr_this_thread;

static inline uintptr_t hrr_thread_stack_from(const struct hrr_capture_thread *thread,
                                              uintptr_t frame)
{
    return frame >= thread->stack_bottom ? frame : UINTPTR_MAX;
}

/* Opens the thread's stream, which its exit closes. False if recording has stopped. */
bool hrr_thread_open_stream(struct hrr_capture_thread *thread);

/*
 * Whether the call in progress has been left by a long jump or an exception, given a later call's
 * frame. If so, this reports it, and recording can go on.
 */
bool hrr_thread_recover(const struct hrr_capture_thread *thread, uintptr_t frame);

/* Starts a thread of our own, which takes none of the program's signals. False with errno. */
bool hrr_thread_start(pthread_t *thread, void *(*run)(void *), void *context);

/* In a forked child, where the stream is the parent's. */
void hrr_thread_after_fork(void);
