/*
 * How one thread reaches memory on behalf of a GPU. Every access by a kernel or a copy passes
 * through a view. An open view is inside the space, and remembers the windows that it has found.
 */
#pragma once

#include "softgpu/gpu.h"
#include "softgpu/memory/space.h"

#define HRR_VIEW_WINDOWS 8

enum hrr_viewer {
    HRR_VIEWER_KERNEL,         /* a program's kernel: checked and watched */
    HRR_VIEWER_RUNTIME_KERNEL, /* one of the runtime's own */
    HRR_VIEWER_COPY,           /* a copy engine */
};

enum hrr_refusal_reason {
    HRR_REFUSED_UNMAPPED,
    HRR_REFUSED_NO_ACCESS,
    HRR_REFUSED_READ_ONLY,
    HRR_REFUSED_OUT_OF_BOUNDS,
};

struct hrr_refusal {
    enum hrr_refusal_reason reason;
    uint64_t address;
    bool is_write;
};

struct hrr_window_cache {
    struct hrr_isa_window windows[HRR_VIEW_WINDOWS];
    unsigned added;
};

struct hrr_view {
    enum hrr_viewer viewer;
    const struct hrr_gpu *gpu;
    uint64_t kernarg_address; /* a launch sets it, for watchers to tell its arguments from data */
    struct hrr_window_cache readable;
    struct hrr_window_cache writable;
    struct hrr_refusal refusal; /* the latest */
};

void hrr_view_open(struct hrr_view *view, enum hrr_viewer viewer, const struct hrr_gpu *gpu);
void hrr_view_close(struct hrr_view *view);

/* Lets a thread that waits to free memory have its turn. Earlier windows are void after it. */
void hrr_view_yield(struct hrr_view *view);

bool hrr_view_resolve(struct hrr_view *view, uint64_t address, enum hrr_isa_access access,
                      struct hrr_isa_window *window);

/* If one of these fails, what came before the refused address has been done. A copy yields. */
bool hrr_view_read(struct hrr_view *view, void *bytes, uint64_t address, size_t size);
bool hrr_view_write(struct hrr_view *view, uint64_t address, const void *bytes, size_t size);
bool hrr_view_copy(struct hrr_view *view, uint64_t target, uint64_t source, uint64_t size);
