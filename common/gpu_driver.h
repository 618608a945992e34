/* Whether the machine has a GPU's driver, without starting it. */
#pragma once

#include <stdbool.h>
#include <unistd.h>

/* Under WSL, ROCm goes through Windows' driver instead of its own. */
static inline bool hrr_gpu_driver_exists(void)
{
    return access("/dev/kfd", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}
