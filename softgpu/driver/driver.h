/*
 * The driver's life, and its device files: /dev/kfd, and a render node for each GPU. An open one is
 * a sealed file in memory that says which it is, so we need not follow dup and close.
 */
#pragma once

#include "softgpu/gpu.h"

/* Reads the settings, the first time. False if they are bad, or in a child forked after that. */
bool hrr_driver_start(void);
bool hrr_driver_is_running(void);

/* `gpu` is NULL for /dev/kfd. Returns a descriptor, or -1 with errno set. */
int hrr_device_open(const struct hrr_gpu *gpu, int flags);

/* Whether it is one of ours. If so, `gpu` gets what it was opened with. */
bool hrr_device_identify(int descriptor, struct hrr_gpu **gpu);

/* Returns 0 or an errno. */
int hrr_device_control(unsigned long request, void *arguments);

/* A read-only file with this content, or -1 with errno set. */
int hrr_memory_file(const void *content, size_t size, int flags);
