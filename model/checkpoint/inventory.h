/*
 * What a process has at one moment, such as allocations, streams and graphs, each with the recorded
 * calls that made or changed it. Making those calls again, in order, rebuilds it all but for the
 * contents of memory.
 *
 * An object that has ended is kept as long as a kept call names it, as a graph is by the call that
 * instantiated it. It is then made again, and ended again.
 */
#pragma once

#include "common/range_map.h"
#include "model/model.h"

enum hrr_contents {
    HRR_CONTENTS_NONE,
    HRR_CONTENTS_BYTES,
    HRR_CONTENTS_ARRAY,
    HRR_CONTENTS_MIPMAPS,
    HRR_CONTENTS_IN_GRAPH, /* memory that exists only while its graph has made it */
};

struct hrr_object {
    struct hrr_object *next; /* the one that was made before */
    uint64_t serial;
    uint64_t references; /* 0 once it has ended */
    bool is_chosen;
    bool is_needed;
    bool is_host;
    bool is_module;
    int device;
    enum hrr_contents contents;
    uint64_t handle;          /* or its address */
    uint64_t size;            /* of memory */
    uint64_t extent[3];       /* of an array, in elements */
    uint64_t note;            /* the id of a module, or of a managed variable */
    struct hrr_object *outer; /* of a launch's configuration: the one that it lies on */
    size_t read_at;           /* for the sweep */
};

/* A call that is kept. */
struct hrr_kept_call {
    struct hrr_call *call;
    uint64_t key; /* a later step with the same key undoes this one; 0 for none */
    bool is_needed;
    bool names_device;
    size_t changed_count; /* it makes or changes its first objects, and only reads the others */
    size_t count;
    struct hrr_object **objects;
};

/* What else names objects, beside each kind of handle. */
enum {
    HRR_NAME_KERNEL = HRR_HANDLE_COUNT, /* the id of a note */
    HRR_NAME_VARIABLE,                  /* likewise */
    HRR_NAME_GLOBAL,                    /* an address that a lookup gave */
    HRR_NAME_CONFIGURATION,             /* a thread, for the launch that it is preparing */
    HRR_NAME_CAPTURE,                   /* the serial of a graph that is being captured */
    HRR_NAME_PEERS,                     /* two devices */
    HRR_NAME_PROCESS,                   /* 0, for settings that belong to no object */
    HRR_NAME_KINDS,
};

struct hrr_inventory {
    const struct hrr_process *process;
    struct hrr_meaning *meanings;
    struct hrr_model model;
    struct hrr_map names[HRR_NAME_KINDS];
    struct hrr_range_map allocations, mappings;
    struct hrr_range_map pieces; /* that an allocator has marked, until they are marked over */
    struct hrr_object *objects;  /* the newest */
    uint64_t last_serial;
    struct hrr_kept_call *steps;
    size_t step_count, step_capacity;
    size_t sweep_at;
    uint64_t devices; /* a bit for each one that calls used */
    uint64_t launches;
    uint64_t time_ns; /* of the last call */
    /* If a stream is being captured: the latest call before which none was. Else UINT64_MAX. */
    uint64_t capturing_since;
};

/* Whether a call of this function can matter to an inventory, when no stream is being captured. */
bool hrr_inventory_wants(const struct hrr_function *function,
                         const struct hrr_signature *signature);

/* Follows the calls whose indexes are below `end`. Free the inventory even if this fails. */
bool hrr_inventory_take(struct hrr_inventory *inventory, const struct hrr_process *process,
                        uint64_t end, struct hrr_error *error);

void hrr_inventory_free(struct hrr_inventory *inventory);

static inline void hrr_inventory_add_device(struct hrr_inventory *inventory, int device)
{
    if ((unsigned)device < 64)
        inventory->devices |= UINT64_C(1) << device;
}

/* Choose all that is alive, or some of it. The sweep then drops whatever those do not need. */
void hrr_inventory_choose_all(struct hrr_inventory *inventory);
bool hrr_inventory_choose_for(struct hrr_inventory *inventory, const struct hrr_call *call);
void hrr_inventory_choose_at(struct hrr_inventory *inventory, uint64_t address, uint64_t size);
bool hrr_inventory_choose_named_in(struct hrr_inventory *inventory, const void *data, size_t size);
/* Adds every mapping in a chosen reservation, since an array may run on into the next. */
void hrr_inventory_choose_neighbours(struct hrr_inventory *inventory);
/* Adds the marked pieces of each chosen allocation. */
void hrr_inventory_choose_pieces(struct hrr_inventory *inventory);
bool hrr_inventory_sweep(struct hrr_inventory *inventory, struct hrr_error *error);
