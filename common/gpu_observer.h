/*
 * The part of the bridge (memory_check.h) through which replay looks inside running kernels. The
 * software GPU knows registers and LDS, and says what it found. Replay knows calls and allocations,
 * and words it. Callbacks run on GPU threads, several at once, and must not call HIP or the bridge.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum hrr_gpu_check {
    HRR_CHECK_BOUNDS = 1 << 0, /* of LDS and scratch */
    HRR_CHECK_LDS_RACES = 1 << 1,
    HRR_CHECK_UNINITIALIZED = 1 << 2,
    HRR_CHECK_NAN = 1 << 3,
    HRR_CHECK_ACCESSES = 1 << 4, /* report every access to global memory */
};

/* One instruction, as one work-item ran it. */
struct hrr_gpu_site {
    void *dispatch;          /* what the observer's `begin` returned */
    const char *instruction; /* NULL if the site is not known */
    uint64_t code_offset;    /* its virtual address inside its code object */
    uint32_t workgroup[3];
    uint32_t shape[3]; /* of the workgroup */
    uint32_t item;     /* in the workgroup, counting along x first */
};

enum hrr_gpu_space {
    HRR_SPACE_GLOBAL,
    HRR_SPACE_LDS,
    HRR_SPACE_SCRATCH,
};

enum hrr_gpu_access_kind {
    HRR_GPU_READ,
    HRR_GPU_WRITE,
    HRR_GPU_ATOMIC,
    HRR_GPU_ACCESS_KINDS,
};

struct hrr_item_access {
    struct hrr_gpu_site site;
    enum hrr_gpu_space space;
    enum hrr_gpu_access_kind kind;
    uint64_t address; /* in LDS and scratch, an offset */
    uint32_t size;    /* 0 if the instruction touched no memory */
};

/* Neighbouring lanes whose bytes follow one another. */
struct hrr_gpu_span {
    uint64_t address;
    uint32_t size;
    uint16_t lane; /* the first */
    uint16_t space;
};

/* What one instruction of one wave moved. */
struct hrr_gpu_transfer {
    struct hrr_gpu_site site; /* of lane 0 */
    enum hrr_gpu_access_kind kind;
    uint32_t size;  /* for each lane */
    bool is_scalar; /* such a load may be wider than what the source asked for */
    bool
        may_be_acquire; /* it bypasses caches and returns a value, as one that awaits a flag does */
    uint64_t code_address; /* where the kernel's code object is loaded */
    uint64_t code_size;
    const struct hrr_gpu_span *spans;
    size_t span_count;
    uint32_t *words; /* NULL for an atomic. See hrr_gpu_word */
    uint32_t lane_step;
    uint32_t word_step;
};

static inline uint32_t *hrr_gpu_word(const struct hrr_gpu_transfer *transfer, unsigned lane,
                                     unsigned word)
{
    return &transfer->words[lane * transfer->lane_step + word * transfer->word_step];
}

/* The access of the lane that reaches `address` in a span. */
static inline struct hrr_item_access hrr_item_access_at(const struct hrr_gpu_transfer *transfer,
                                                        const struct hrr_gpu_span *span,
                                                        uint64_t address)
{
    uint64_t skipped = (address - span->address) / transfer->size;
    struct hrr_item_access access = {transfer->site, (enum hrr_gpu_space)span->space,
                                     transfer->kind, span->address + skipped * transfer->size,
                                     transfer->size};

    access.site.item += span->lane + (uint32_t)skipped;
    return access;
}

enum hrr_gpu_finding_kind {
    HRR_FOUND_OVERRUN,           /* `at` goes beyond `limit` bytes of LDS or scratch */
    HRR_FOUND_LDS_RACE,          /* no barrier lies between `other` and `at` */
    HRR_FOUND_SPLIT_BARRIER,     /* one wave waited at `at`, and another at `other` */
    HRR_FOUND_UNWRITTEN_BRANCH,  /* `at` depends on unwritten bytes that `other` read */
    HRR_FOUND_UNWRITTEN_ADDRESS, /* the same */
    HRR_FOUND_UNWRITTEN_ATOMIC,  /* the same */
    HRR_FOUND_UNWRITTEN_RESULT,  /* the same, and `at` is a store to the host's memory */
    HRR_FOUND_NAN,               /* `at` made one from `operands`, and `other` stored it */
};

#define HRR_GPU_OPERANDS 3

struct hrr_gpu_finding {
    enum hrr_gpu_finding_kind kind;
    struct hrr_item_access at;
    struct hrr_item_access other;
    uint32_t limit;
    size_t operand_count;
    struct hrr_gpu_operand {
        double value;
        struct hrr_item_access origin; /* the load, or the instruction that computed it */
    } operands[HRR_GPU_OPERANDS];
};

struct hrr_gpu_observer {
    unsigned checks; /* of enum hrr_gpu_check */
    void *context;
    /* A program's kernel starts. The result must be new each time. With NULL it goes unchecked. */
    void *(*begin)(const char *kernel, void *context);
    /* Its spans in other spaces than the global one are to be ignored. */
    void (*accessed)(const struct hrr_gpu_transfer *transfer, void *context);
    void (*found)(const struct hrr_gpu_finding *finding, void *context);
    bool (*is_host_memory)(uint64_t address, void *context);
    void (*out_of_memory)(void *context);
};

/* For HRR_CHECK_UNINITIALIZED: what happens to global memory outside the program's kernels. */
struct hrr_gpu_shadow {
    /* All memory starts as written. */
    void (*mark)(uint64_t address, uint64_t size, bool is_written);
    void (*copy)(uint64_t to, uint64_t from, uint64_t size);
    /* Whether any byte was computed from unwritten ones, and if so which load read those. */
    bool (*find_computed)(uint64_t address, uint64_t size, struct hrr_item_access *load);
};
