/*
 * GPU faults. As on hardware, one ends the process: the program has nowhere to receive it, and
 * would wait for ever for the work that faulted. Call these from outside every view.
 */
#pragma once

#include "common/error.h"
#include "softgpu/engine/code.h"
#include "softgpu/memory/view.h"

/* `refusal` is the view's, and explains a fault of the kind HRR_ISA_FAULT_MEMORY. */
_Noreturn void hrr_fault_in_kernel(const struct hrr_kernel *kernel, const uint32_t workgroup[3],
                                   const struct hrr_isa_fault *cause,
                                   const struct hrr_refusal *refusal);

/* In a copy or a fill, which has no instructions. */
_Noreturn void hrr_fault_in_copy(const struct hrr_refusal *refusal);

/* For work that cannot start. `kernel` may be NULL. */
_Noreturn void hrr_fault_in_packet(const struct hrr_kernel *kernel, const char *format, ...)
    HRR_PRINTF(2, 3);
