/* The files and folders through which the driver shows itself, in /dev, /sys and /proc. */
#pragma once

#include "common/buffer.h"
#include "softgpu/gpu.h"

struct hrr_file {
    bool is_folder;
    bool is_device;
    const struct hrr_gpu *gpu; /* of a render node */
    struct hrr_buffer content; /* a folder's is its entries' names, each with a NUL after it */
};

/* Whether we answer for the path. If so, `file` is NULL where it does not exist. */
bool hrr_files_find(const char *path, const struct hrr_file **file);

/* Returns a descriptor, or -1 with errno set. */
int hrr_files_open(const struct hrr_file *file, int flags);
