/*
 * What reproducer.c needs beside HIP. The program exits with 0 if every recorded result came back,
 * 1 if a call failed or a result differs, 2 if its own files cannot be read, and 4 if it cannot
 * tell.
 */
#pragma once

#include <hip/hip_runtime_api.h>

#include <stddef.h>
#include <stdint.h>

/* In reproducer.c. */
void register_code(void);
void make_calls(void);

/* Each takes the call's number in the recording, or -1. A poll is repeated until it succeeds. */
#define CALL(number, call) check(number, #call, call)
#define POLL(number, call)                                                                         \
    for (hipError_t status; (status = (call)) != hipSuccess;)                                      \
    check(number, #call, status == hipErrorNotReady ? hipSuccess : status)
void check(long number, const char *call, hipError_t status);

/* Room for an output that nothing reads. */
#define UNUSED(size) ((void *)(uint64_t[(size) / 8 + 1]){0})

/* A copy that lasts, for what the runtime reads after the call. */
void *kept(const void *bytes, size_t size);

/* A kernel's argument, as 32-bit words, of which a pointer takes two, or as bytes. */
#define WORDS(...) ((uint32_t[]){__VA_ARGS__})
#define POINTER(pointer) (uint32_t)(uintptr_t)(pointer), (uint32_t)((uintptr_t)(pointer) >> 32)
#define BYTES(...) ((uint8_t[]){__VA_ARGS__})
#define BYTES_OF(word)                                                                             \
    (uint8_t)(word), (uint8_t)((word) >> 8), (uint8_t)((word) >> 16), (uint8_t)((word) >> 24)
#define POINTER_BYTES(pointer) BYTES_OF((uintptr_t)(pointer)), BYTES_OF((uintptr_t)(pointer) >> 32)
#define EXTRA(size, words)                                                                         \
    ((void *[]){HIP_LAUNCH_PARAM_BUFFER_POINTER, words, HIP_LAUNCH_PARAM_BUFFER_SIZE,              \
                &(size_t){size}, HIP_LAUNCH_PARAM_END})

/* What stands for an address of the recorded program's own memory. */
char *host(uint64_t recorded);

/* Where the device sees registered memory. */
char *on_device(void *registered);

/* From now on, pointers to `recorded` that lie inside data stand for pointers to `live`. */
void track(void *live, uint64_t recorded, size_t size);

/* Gives new device memory the byte that it had in the recording. */
void fill(void *memory, int byte, size_t size);

/* `size` bytes at `offset` in data.bin, which lie in memory in one piece, or in rows with gaps. */
struct data {
    size_t offset, size;
    size_t width, rows, pitch, slice_pitch;
};
#define DATA(...) ((struct data){.offset = __VA_ARGS__})

/* What the CPU wrote. */
void put(void *memory, struct data data);

/* What a call downloaded. */
void expect(long number, void *memory, struct data data);

/* What either the CPU or a kernel wrote. With `is_busy`, the kernel may still be running. */
void observe(long number, void *memory, struct data data, int is_busy);

/* After a wait: looks again at what differed while kernels ran. With `is_idle`, none runs now. */
void settle(long number, int is_idle);

/* Before memory is freed: gives that up. */
void abandon(void);

/* The path of a file beside the program, and its bytes. */
char *file_path(const char *name);
void *file_bytes(const char *name);

/* What a compiler's start-up code does. A stub or symbol only needs an address of its own. */
void **register_module(const char *file);
void register_kernel(void **module, const void *stub, const char *name);
void register_variable(void **module, void *symbol, const char *name, size_t size, int is_constant);
void register_managed(void **module, char **symbol, const char *name, struct data initial,
                      unsigned alignment);

/* The memory of a managed variable, which the runtime may make only when it is asked. */
char *managed(char **symbol);

/* Only HIP's header for C++ declares these. */
hipError_t
hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                         size_t, hipStream_t, void **, void **, hipEvent_t, hipEvent_t,
                         uint32_t) __asm__("_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_"
                                           "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
hipError_t
hipHccModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                         size_t, hipStream_t, void **, void **, hipEvent_t,
                         hipEvent_t) __asm__("_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_"
                                             "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");
