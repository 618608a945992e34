/* Recorded values and calls, as the archive reader hands them out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names stored bytes by their XXH3-128 hash. Equal hashes and sizes mean equal bytes. */
struct hrr_payload {
    uint64_t hash_low;
    uint64_t hash_high;
    uint64_t size;
    uint64_t offset; /* where its process keeps it; no part of its identity */
};

/* A pointer is recorded as what it points to: one value, or a list if it has a count. */
enum hrr_value_kind {
    HRR_VALUE_ABSENT,     /* not recorded: an output on entry, an idle arm, an omitted field */
    HRR_VALUE_NULL,       /* a null pointer to data */
    HRR_VALUE_UNREADABLE, /* capture could not follow or understand it; `number` is the pointer */
    HRR_VALUE_UNSIGNED,   /* `number` */
    HRR_VALUE_SIGNED,     /* `integer` */
    HRR_VALUE_FLOAT,      /* `real` */
    HRR_VALUE_ENUM,       /* `integer`; `label` is its enumerator, or NULL if it has none */
    HRR_VALUE_HANDLE,     /* `number`; `label` is its kind */
    HRR_VALUE_ADDRESS,    /* `number`: a place in the recorded process's device or host memory */
    HRR_VALUE_OPAQUE,     /* `number`: a pointer with no meaning outside the recorded process */
    HRR_VALUE_TEXT,       /* `bytes`, followed by a NUL */
    HRR_VALUE_BYTES,      /* `bytes` */
    HRR_VALUE_PAYLOAD,    /* `payload` */
    HRR_VALUE_KERNEL,     /* `number`: the id of a "kernel" note */
    HRR_VALUE_VARIABLE,   /* `number`: the id of a "variable" note */
    HRR_VALUE_LIST,       /* `list` */
    HRR_VALUE_RECORD,     /* `list`, whose items have names; `label` is its type, or NULL */
};

struct hrr_value {
    enum hrr_value_kind kind;
    const char *name; /* of the parameter, field or key; NULL inside a list */
    const char *label;
    union {
        uint64_t number;
        int64_t integer;
        double real;
        struct hrr_payload payload;
        struct {
            const void *data;
            size_t size;
        } bytes;
        struct {
            const struct hrr_value *items;
            size_t count;
        } list;
    };
};

struct hrr_call {
    uint64_t index;  /* its place among its process's calls, by entry, from 0 */
    uint32_t thread; /* from 0, in the order of each thread's first call */
    int32_t device;  /* the thread's current device on entry */
    const char *api;
    uint32_t api_index; /* dense within one process, for tables of the caller's own */
    bool returned;      /* false for a call in flight when the recording ended */
    bool ends_thread;   /* the thread exited after it; only its destructors can make more calls */
    bool has_before;    /* `before` has items, which can be known without decoding */
    /* One counter orders all entries and returns. Both are 0 for a query local to its thread. */
    uint64_t entry_order;
    uint64_t return_order;
    uint64_t entry_ns; /* since the process's recording began */
    uint64_t duration_ns;
    /* Two records with an item for each parameter, in order: as on entry, and as on return. */
    struct hrr_value inputs;
    struct hrr_value outputs;
    struct hrr_value result;
    /* What capture attached on entry and on return: records, in which a name may repeat. */
    struct hrr_value before;
    struct hrr_value after;
    /* Unless it is 0, all calls that one reader gives this number have one function and the same
     * values. */
    uint64_t repeat;
};
