#include "softgpu/engine/fault.h"

#include "common/log.h"
#include "softgpu/memory/check.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_cause(struct hrr_gpu_fault *fault, enum hrr_gpu_fault_kind kind, const char *cause)
{
    fault->kind = kind;
    snprintf(fault->cause, sizeof(fault->cause), "%s", cause);
}

static void name_kernel(struct hrr_gpu_fault *fault, const struct hrr_kernel *kernel)
{
    snprintf(fault->kernel, sizeof(fault->kernel), "%s", kernel->name);
}

static const char *target_of(const struct hrr_gpu_fault *fault, enum hrr_refusal_reason reason)
{
    if (fault->kind == HRR_GPU_FAULT_FREED)
        return "freed memory";
    switch (reason) {
    case HRR_REFUSED_NO_ACCESS:
        return "memory that this GPU has no access to";
    case HRR_REFUSED_READ_ONLY:
        return "read-only memory";
    case HRR_REFUSED_OUT_OF_BOUNDS:
        return "memory outside every allocation";
    case HRR_REFUSED_UNMAPPED:
        break;
    }
    return "unmapped memory";
}

static void explain_refusal(struct hrr_gpu_fault *fault, const struct hrr_refusal *refusal)
{
    struct hrr_extent nearest = hrr_space_nearest_allocation(fault->address);

    fault->kind = refusal->reason == HRR_REFUSED_OUT_OF_BOUNDS ? HRR_GPU_FAULT_OUT_OF_BOUNDS
                                                               : HRR_GPU_FAULT_UNMAPPED;
    fault->allocation_address = nearest.start;
    fault->allocation_size = nearest.end - nearest.start;
    hrr_check_explain(fault, refusal->address);
    snprintf(fault->cause, sizeof(fault->cause), "%s %s", fault->is_write ? "write to" : "read of",
             target_of(fault, refusal->reason));
}

static void print_allocation(const struct hrr_gpu_fault *fault)
{
    uint64_t offset = fault->address - fault->allocation_address;
    const char *relation = "into";

    if (fault->address < fault->allocation_address) {
        relation = "before";
        offset = fault->allocation_address - fault->address;
    } else if (offset >= fault->allocation_size) {
        relation = "past the end of";
        offset -= fault->allocation_size;
    }
    hrr_log_error("  that is %" PRIu64 " bytes %s the allocation of %" PRIu64
                  " bytes at 0x%" PRIx64,
                  offset, relation, fault->allocation_size, fault->allocation_address);
}

static void print(const struct hrr_gpu_fault *fault)
{
    hrr_log_error("GPU fault: %s", fault->cause);
    if (fault->kernel[0])
        hrr_log_error("  kernel %s", fault->kernel);
    if (fault->instruction[0]) {
        hrr_log_error("  workgroup (%u, %u, %u), work-item (%u, %u, %u)", fault->workgroup[0],
                      fault->workgroup[1], fault->workgroup[2], fault->work_item[0],
                      fault->work_item[1], fault->work_item[2]);
        hrr_log_error("  instruction %s at 0x%" PRIx64 " in its code object", fault->instruction,
                      fault->code_offset);
    }
    if (fault->size)
        hrr_log_error("  address 0x%" PRIx64 ", size %u%s", fault->address, fault->size,
                      fault->kernel[0] ? "" : ", in a copy or fill");
    if (fault->allocation_size)
        print_allocation(fault);
}

static _Noreturn void stop(const struct hrr_gpu_fault *fault)
{
    /* Never unlocked, so that a second thread to fault waits here for the end. */
    static pthread_mutex_t first_only = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&first_only);
    if (!hrr_check_report(fault))
        print(fault);
    abort();
}

static void explain(struct hrr_gpu_fault *fault, const struct hrr_isa_fault *cause,
                    const struct hrr_refusal *refusal)
{
    switch (cause->kind) {
    case HRR_ISA_FAULT_MEMORY:
        explain_refusal(fault, refusal);
        break;
    case HRR_ISA_FAULT_SCRATCH:
        set_cause(fault, HRR_GPU_FAULT_ILLEGAL,
                  "stack overflow, or another access beyond private memory");
        break;
    case HRR_ISA_FAULT_MISALIGNED:
        set_cause(fault, HRR_GPU_FAULT_ILLEGAL, "misaligned atomic");
        break;
    case HRR_ISA_FAULT_JUMP:
        fault->kind = HRR_GPU_FAULT_ILLEGAL;
        snprintf(fault->cause, sizeof(fault->cause), "jump out of the code object, to 0x%" PRIx64,
                 cause->address);
        break;
    case HRR_ISA_FAULT_TRAP:
        set_cause(fault, HRR_GPU_FAULT_TRAP, "trap, as from abort() or a failed assert");
        break;
    case HRR_ISA_FAULT_UNSUPPORTED:
        fault->kind = HRR_GPU_FAULT_UNSUPPORTED;
        snprintf(fault->cause, sizeof(fault->cause), "the software GPU lacks the instruction %s",
                 fault->instruction);
        break;
    case HRR_ISA_FAULT_NO_MEMORY:
        set_cause(fault, HRR_GPU_FAULT_UNSUPPORTED, "the host ran out of memory");
        break;
    }
}

void hrr_fault_in_kernel(const struct hrr_kernel *kernel, const uint32_t workgroup[3],
                         const struct hrr_isa_fault *cause, const struct hrr_refusal *refusal)
{
    struct hrr_gpu_fault fault = {
        .code_offset = cause->pc - kernel->code->address,
        .address = cause->address,
        .size = cause->size,
        .is_write = cause->is_write,
    };

    name_kernel(&fault, kernel);
    snprintf(fault.instruction, sizeof(fault.instruction), "%s", cause->instruction);
    memcpy(fault.workgroup, workgroup, sizeof(fault.workgroup));
    memcpy(fault.work_item, cause->work_item, sizeof(fault.work_item));
    explain(&fault, cause, refusal);
    stop(&fault);
}

void hrr_fault_in_copy(const struct hrr_refusal *refusal)
{
    struct hrr_gpu_fault fault = {
        .address = refusal->address, .size = 1, .is_write = refusal->is_write};

    explain_refusal(&fault, refusal);
    stop(&fault);
}

void hrr_fault_in_packet(const struct hrr_kernel *kernel, const char *format, ...)
{
    struct hrr_gpu_fault fault = {.kind = HRR_GPU_FAULT_ILLEGAL};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(fault.cause, sizeof(fault.cause), format, arguments);
    va_end(arguments);
    if (kernel)
        name_kernel(&fault, kernel);
    stop(&fault);
}
