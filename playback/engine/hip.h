/* The HIP runtime that the worker loaded. A process holds one, so it is global. */
#pragma once

#include "common/api.h"
#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "playback/engine/ordinals.h"

#include <hrr/error.h>

/* The values of hipError_t that replay acts on. No release has changed one. */
enum hrr_hip_status {
    HRR_HIP_SUCCESS = 0,
    HRR_HIP_OUT_OF_MEMORY = 2,
    HRR_HIP_INVALID_DEVICE_FUNCTION = 98,
    HRR_HIP_NO_DEVICE = 100,
    HRR_HIP_INVALID_DEVICE = 101,
    HRR_HIP_INVALID_IMAGE = 200,
    HRR_HIP_NO_BINARY_FOR_GPU = 209,
    HRR_HIP_PEER_ACCESS_UNSUPPORTED = 217,
    HRR_HIP_INVALID_KERNEL_FILE = 218,
    HRR_HIP_FILE_NOT_FOUND = 301,
    HRR_HIP_CODE_NOT_LOADED = 303,
    HRR_HIP_NOT_READY = 600,
    HRR_HIP_ILLEGAL_ADDRESS = 700,
    HRR_HIP_ASSERT = 710,
    HRR_HIP_LAUNCH_FAILURE = 719,
    HRR_HIP_NOT_SUPPORTED = 801,
};

/*
 * Makes a call of replay's own: HRR_HIP(hipMalloc, .ptr = &memory, .size = 64), or
 * HRR_HIP(hipDeviceSynchronize, 0) where there are no parameters.
 */
#define HRR_HIP(name, ...) hrr_hip_call(HRR_API_##name, &(struct hrr_args_##name){__VA_ARGS__})

/* Returns the function's hipError_t, or HRR_HIP_NOT_SUPPORTED if this runtime lacks it. */
int32_t hrr_hip_call(unsigned function, const void *arguments);

/* Calls a function that this runtime has, whatever it returns. */
void hrr_hip_invoke(unsigned function, const void *arguments, union hrr_result *result);

bool hrr_hip_has(unsigned function);
void (*hrr_hip_address(unsigned function))(void);

/* From now on, every call goes through `mapping`, which must last. Call it before any thread. */
void hrr_hip_map_devices(const struct hrr_ordinals *mapping);

/* This thread's uses of hrr_hip_call, which disturb the last error that the program would see. */
struct hrr_own_calls {
    uint64_t made;
    uint64_t failed;
};

struct hrr_own_calls hrr_hip_own_calls(void);

/* Loads `library`, or for NULL the installed runtime, of the major version given if it can. */
bool hrr_hip_load(const char *library, unsigned preferred_major, struct hrr_error *error);

/* What hipRuntimeGetVersion gives. */
int hrr_hip_version(void);

/* "hipErrorInvalidValue". */
const char *hrr_hip_status_name(int32_t status);

#define HRR_CAPTURE_RELAXED 2

/*
 * Lets this thread make calls that a capture would forbid. Give the result to hrr_capture_restore
 * afterwards.
 */
int hrr_capture_relax(void);
void hrr_capture_restore(int mode);
