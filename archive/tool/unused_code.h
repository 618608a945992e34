/* Leaves out of a pack the code of kernels that no call named. */
#pragma once

#include "archive/read/pack.h"
#include "archive/tool/command.h"

struct hrr_unused_code {
    const struct hrr_request *request;
    size_t kernels; /* how many have been left out */
};

/* Its context is a struct hrr_unused_code. */
hrr_pack_editor hrr_drop_unused_code;
