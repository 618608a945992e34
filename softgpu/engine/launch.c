#include "softgpu/engine/launch.h"

#include "softgpu/config.h"
#include "softgpu/engine/events.h"
#include "softgpu/engine/fault.h"
#include "softgpu/engine/rounds.h"
#include "softgpu/memory/shortcut.h"

#include "softgpu/check/monitor.h"
#include <inttypes.h>

/* However few compute units there are, this many waves may be unfinished at once. */
#define LEAST_RESIDENT_WAVES 1024

static void interrupt(void *view)
{
    (void)view;
    hrr_events_interrupt();
}

static void count_groups(struct hrr_grid *launch, const struct hrr_kernel *kernel)
{
    const struct hrr_isa_processor *arch = hrr_softgpu.arch;
    const struct hrr_isa_dispatch *dispatch = &launch->dispatch;
    uint64_t group_size = 1;

    launch->group_count = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t side = dispatch->workgroup_size[axis];

        if (side == 0)
            hrr_fault_in_packet(kernel, "a launch with an empty workgroup");
        launch->groups[axis] = (uint32_t)(((uint64_t)dispatch->grid_size[axis] + side - 1) / side);
        if (__builtin_mul_overflow(launch->group_count, launch->groups[axis], &launch->group_count))
            hrr_fault_in_packet(kernel, "a launch with more than 2^64 workgroups");
        group_size *= side;
    }

    uint64_t waves = hrr_greater((uint64_t)hrr_softgpu.compute_units * arch->units_per_group *
                                     arch->simds_per_unit * arch->waves_per_simd,
                                 LEAST_RESIDENT_WAVES);
    launch->most_resident = waves / (hrr_round_up(group_size, arch->wave_size) / arch->wave_size);
}

static void interpret(struct hrr_launch_site *site, const struct hrr_kernel *kernel,
                      const hsa_kernel_dispatch_packet_t *packet)
{
    uint32_t shuffle = hrr_softgpu.shuffle + hrr_softgpu_variation.reorder;
    struct hrr_launch_tally tally = {.kernel = kernel->name};
    struct hrr_grid launch = {
        .site = site,
        .kernel = kernel->name,
        .checked_as = kernel->is_runtimes ? NULL : hrr_monitor_begin(kernel->name),
        .viewer = kernel->is_runtimes ? HRR_VIEWER_RUNTIME_KERNEL : HRR_VIEWER_KERNEL,
        .shuffle = shuffle,
        .tally = kernel->is_runtimes ? NULL : &tally,
        .dispatch =
            {
                .program = kernel->code->program,
                .kernel_object = packet->kernel_object,
                .grid_size = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z},
                .workgroup_size = {packet->workgroup_size_x, packet->workgroup_size_y,
                                   packet->workgroup_size_z},
                .group_segment_size = packet->group_segment_size,
                .private_segment_size = packet->private_segment_size,
                .kernarg_address = (uintptr_t)packet->kernarg_address,
                .packet_address = (uintptr_t)packet,
                .queue_address = (uintptr_t)site->queue,
                .dispatch_id = site->queue->read_dispatch_id,
                .sram_ecc = hrr_softgpu.sramecc,
                .clock_speedup = hrr_softgpu_variation.clock_speedup,
                .reverses_waves = shuffle % 2,
                .global_barrier = &site->global_barrier,
                .device.interrupt = interrupt,
            },
    };
    struct hrr_grid_failure failure;

    count_groups(&launch, kernel);
    if (launch.tally)
        hrr_tally_dispatch(&launch.dispatch);
    if (hrr_rounds_run(&launch, &failure))
        return;
    if (failure.has_started)
        hrr_fault_in_kernel(kernel, failure.workgroup, &failure.fault, &failure.refusal);
    hrr_fault_in_packet(kernel, "the kernel cannot start: %s", failure.error.message);
}

void hrr_launch_execute(struct hrr_launch_site *site, const hsa_kernel_dispatch_packet_t *packet)
{
    const struct hrr_kernel *kernel = hrr_code_acquire_kernel(packet->kernel_object);

    if (!kernel)
        hrr_fault_in_packet(NULL, "a launch of 0x%" PRIx64 ", where no kernel is loaded",
                            packet->kernel_object);
    if (!kernel->shortcut || !hrr_shortcut_run(kernel->shortcut, site->gpu, packet))
        interpret(site, kernel, packet);
    hrr_code_release(kernel->code);
}
