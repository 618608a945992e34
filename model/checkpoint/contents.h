/* Reads memory, and writes the uploads that put it back. */
#pragma once

#include "model/checkpoint/inventory.h"
#include "model/checkpoint/script.h"

#define HRR_ADDRESS_KIND HRR_HANDLE_COUNT

/* Memory is stored in blocks of this size. */
#define HRR_CHECKPOINT_BLOCK (64U << 10)

/* Host memory whose changes the calls after a checkpoint give against a copy. */
struct hrr_watching {
    const void *copy; /* its bytes, if those are not the present ones */
    bool is_exposed;
};

/* How to reach the process's memory. The GPUs are idle, and no stream is being captured. */
struct hrr_gpu_access {
    /* Calls the runtime with a `struct hrr_args_NAME`, and returns its status. */
    int32_t (*call)(unsigned function, const void *arguments);
    /*
     * Finds a global of a registered module on the current device, and returns its live address or
     * 0. If it has a note that the script's process lacks, this gives its id.
     */
    uint64_t (*find_global)(void *context, uint64_t module, const char *name, uint64_t size,
                            uint64_t *variable);
    /* Either may be NULL, to change nothing. `kind` is that of a handle, or HRR_ADDRESS_KIND. */
    uint64_t (*to_live)(void *context, unsigned kind, uint64_t recorded);
    void (*to_recorded)(void *context, void *data, size_t size);
    /* Whether the allocation at a recorded address is watched. May be NULL. */
    bool (*is_watched)(void *context, uint64_t address, struct hrr_watching *watching);
    void *context;
};

struct hrr_array_contents {
    void *bytes; /* for free(); NULL if HIP could not read them */
    uint64_t pitch;
};

struct hrr_array_contents hrr_array_contents_read(const struct hrr_object *array,
                                                  const struct hrr_gpu_access *gpu);

void hrr_checkpoint_upload(struct hrr_script *script, int device, uint64_t address,
                           const void *bytes, size_t size);
void hrr_checkpoint_array(struct hrr_script *script, const struct hrr_object *array,
                          const struct hrr_array_contents *contents);

/* A download that expects these bytes. */
void hrr_checkpoint_check(struct hrr_script *script, int device, uint64_t address,
                          const void *bytes, size_t size);

/* `address` is the recorded form of `live`. `device` must be the current one. */
void hrr_contents_write(struct hrr_script *script, const struct hrr_gpu_access *gpu, int device,
                        uint64_t address, uint64_t live, uint64_t size);

static inline uint64_t hrr_gpu_live(const struct hrr_gpu_access *gpu, unsigned kind,
                                    uint64_t recorded)
{
    return gpu->to_live ? gpu->to_live(gpu->context, kind, recorded) : recorded;
}

#define HRR_GPU_CALL(gpu, name, ...)                                                               \
    (gpu)->call(HRR_API_##name, &(struct hrr_args_##name){__VA_ARGS__})
