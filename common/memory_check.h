/*
 * The one bridge between replay and the software GPU. The replayer finds it with dlsym, so
 * neither links the other. True allocation bounds go down. Faults come up, and what the GPU did.
 */
#pragma once

#include "common/gpu_observer.h"

#define HRR_MEMORY_CHECK_SYMBOL "hrr_memory_check_v2"

/* The granule in which `watch` reports what kernels touch. */
#define HRR_MEMORY_CHECK_PAGE 4096

enum hrr_gpu_fault_kind {
    HRR_GPU_FAULT_UNMAPPED,      /* no memory at that address */
    HRR_GPU_FAULT_OUT_OF_BOUNDS, /* mapped, but outside every declared allocation */
    HRR_GPU_FAULT_FREED,         /* inside an allocation that was declared, then retired */
    HRR_GPU_FAULT_TRAP,          /* the kernel trapped, as a failed assert does */
    HRR_GPU_FAULT_UNSUPPORTED,   /* an instruction that the software GPU lacks */
    HRR_GPU_FAULT_ILLEGAL,       /* anything else, such as a stack overflow: see `cause` */
};

struct hrr_gpu_fault {
    enum hrr_gpu_fault_kind kind;
    char cause[256];   /* a phrase for people, such as "write to unmapped memory" */
    char kernel[4096]; /* empty if a copy faulted. It comes from the code object, so escape it */
    char instruction[64];
    uint64_t code_offset; /* the instruction's virtual address inside its code object */
    uint32_t workgroup[3];
    uint32_t work_item[3];
    uint64_t address;
    uint32_t size;
    bool is_write;
    /* The nearest allocation. Its size is 0 if there is none, and its tag 0 if not declared. */
    uint64_t allocation_address;
    uint64_t allocation_size;
    uint64_t allocation_tag;
};

/* The part of one page that lies in one mapping, as a kernel is about to find it. */
struct hrr_touch {
    uint64_t address;
    size_t size;
    const void *bytes; /* good until the callback returns */
    bool is_write;
    bool comes_with_launch; /* it holds code and globals, kernel arguments or a queue */
};

/* What GPU work did to one byte since the last `collect`. */
enum {
    HRR_ACCESS_READ = 1, /* before any write */
    HRR_ACCESS_WRITE = 2,
};

enum hrr_gpu_state {
    HRR_GPU_IDLE, /* nothing can run. Work may be left that waits for a host function */
    /*
     * Each unfinished wave keeps reading one value from one address, with volatile loads or
     * atomics, or shares a workgroup with one that has long done so. It may count or write
     * meanwhile.
     */
    HRR_GPU_POLLING,
    /*
     * The same, and nothing else changes, so only someone else's write can end it. A stream that
     * waits for a value is stalled too.
     */
    HRR_GPU_STALLED,
};

/* Running totals for the program's kernels. The runtime's own are left out. */
struct hrr_gpu_counts {
    uint64_t dispatches; /* that were started */
    uint64_t work_items; /* in those */
    /* Release fences of system scope, and of agent scope where the code does not tell which. */
    uint64_t host_fences;
};

/* The tags of the first fenced ranges that a program's kernel read and wrote, or 0. */
struct hrr_gpu_trespass {
    uint64_t read;
    uint64_t written;
};

/* A change that alters no result of a deterministic program. A 0 changes nothing. */
struct hrr_gpu_variation {
    uint8_t fresh_byte;     /* what new device memory holds */
    uint32_t reorder;       /* which other order workgroups and waves run in */
    uint32_t clock_speedup; /* by how many times its own rate a kernel's clock runs faster */
};

struct hrr_gpu_kernel {
    const char *name; /* it comes from the code object, so escape it */
    bool has_atomics;
    bool has_read_clock;
};

/* Where one workgroup of a running kernel is. */
struct hrr_gpu_whereabouts {
    const char *kernel;
    uint32_t workgroup[3];
    uint32_t wave_count;
    uint32_t at_barrier;
    uint32_t ended;
    const uint64_t *code_offsets; /* of what it ran for a while, and of those barriers */
    size_t offset_count;
};

/* Any thread may call these, before HIP starts too. Callbacks must call neither them nor HIP. */
struct hrr_memory_check {
    /* `report` runs once, on a GPU thread, and then the process aborts. */
    void (*on_fault)(void (*report)(const struct hrr_gpu_fault *fault, void *context),
                     void *context);
    /*
     * Gives one allocation's exact bounds. From then on, in each mapping that holds or held a
     * declared allocation, a program's kernel may touch only bytes of live ones. The runtime's
     * own kernels are not checked. A declaration replaces those that it overlaps.
     */
    bool (*declare)(uint64_t address, uint64_t size, uint64_t tag);
    /* The allocation was freed. Its bounds are remembered, to name a use after free. */
    void (*retire)(uint64_t address);
    /*
     * Until called with NULL, reports each page that a program's kernel touches, at least once,
     * before the access. Several GPU threads may report at the same time.
     */
    void (*watch)(void (*touched)(const struct hrr_touch *touch, void *context), void *context);
    /*
     * Starts to note, byte for byte, what any GPU work does in a range of host memory: kernels,
     * copies and fills, but not those that the runtime does with the CPU. `address` is the one that
     * kernels use. Either way, it first ends the tracking of each range that it overlaps, and drops
     * its notes. Fails without memory.
     */
    bool (*track)(uint64_t address, uint64_t size, bool on);
    /*
     * Hands over what was noted, and forgets it. Each piece lies in one tracked range and one page,
     * and has HRR_ACCESS flags for each byte. The GPU stands still meanwhile. `report` may call it.
     */
    void (*collect)(void (*visit)(uint64_t address, size_t size, const uint8_t *accesses,
                                  void *context),
                    void *context);
    /* Notes only whether a program's kernel touches a range, until `track` ends that too. */
    bool (*fence)(uint64_t address, uint64_t size, uint64_t tag);
    struct hrr_gpu_trespass (*trespass)(void);
    /* Blocks while any GPU work makes progress. No timer decides the answer. */
    enum hrr_gpu_state (*settle)(void);
    /* Lets the runtime's own thread deal with the work that has finished. */
    void (*drain_handlers)(void);
    struct hrr_gpu_counts (*counts)(void);
    /* The replayer has made an allocation out of a block of its own, where ROCr would have. */
    void (*carve)(uint64_t address, uint64_t size);
    /* Only before HIP starts. */
    void (*vary)(const struct hrr_gpu_variation *variation);
    /* The last few of the program's kernels that ran atomics or read a clock, the latest first. */
    void (*list_unsteady)(void (*visit)(const struct hrr_gpu_kernel *kernel, void *context),
                          void *context);
    /* Call it once, before the first launch. `observer` must last. */
    void (*observe)(const struct hrr_gpu_observer *observer);
    const struct hrr_gpu_shadow *shadow;
    /* Once the flag is set, `report` runs once on a GPU thread, if a kernel is running. */
    void (*on_request)(const _Atomic bool *is_asked,
                       void (*report)(const struct hrr_gpu_whereabouts *found, void *context),
                       void *context);
};
