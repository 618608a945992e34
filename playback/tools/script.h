/* Writes the calls of an imagined program with one thread, one device and one module. */
#pragma once

#include "archive/writer.h"
#include "playback/engine/launch/launch.h"

/* The ids of the only module and kernel, and the handles that stand for them. */
#define HRR_SCRIPT_ID 1
#define HRR_SCRIPT_MODULE_HANDLE 0x1000
#define HRR_SCRIPT_KERNEL_HANDLE 0x2000

struct hrr_script {
    struct hrr_writer *writer;
    struct hrr_stream *stream;
    bool is_registered; /* its module is a fat binary, where another is loaded by a call */
};

/* Loads the module, unless it is registered, and finds the kernel. */
void hrr_script_load(const struct hrr_script *script, const char *kernel);

/* Asks for a global's address. `id` is new, and counts from 1. */
void hrr_script_global(const struct hrr_script *script, uint64_t id, const char *name,
                       uint64_t address, uint64_t size);

void hrr_script_allocate(const struct hrr_script *script, uint64_t address, uint64_t size);
void hrr_script_upload(const struct hrr_script *script, uint64_t address, const void *bytes,
                       size_t size);
void hrr_script_download(const struct hrr_script *script, uint64_t address, const void *bytes,
                         size_t size);
void hrr_script_launch(const struct hrr_script *script, const struct hrr_launch *launch);

/* A wait for the device, which is in flight until the second call. */
void hrr_script_begin_wait(const struct hrr_script *script);
void hrr_script_end_wait(const struct hrr_script *script);
