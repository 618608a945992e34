#include "playback/engine/probe.h"

#include "common/arithmetic.h"
#include "common/buffer.h"
#include "common/demangle/demangle.h"
#include "common/memory_check.h"
#include "playback/engine/operations.h"
#include "playback/report_store.h"

#include <hrr/archive.h>
#include <stdio.h>
#include <string.h>

/* Enough to change a coarse reading, and too little to make a kernel's timeout likely. */
#define CLOCK_SPEEDUP 7

#define DIGEST_PART UINT32_MAX

struct kernel_lists {
    struct hrr_buffer with_atomics;
    struct hrr_buffer with_clock;
};

void hrr_probe_start(const struct hrr_replay *replay)
{
    const struct hrr_variation *variation = &hrr_report_pass(replay->report)->variation;

    if (replay->softgpu)
        replay->softgpu->vary(&(struct hrr_gpu_variation){
            .fresh_byte = variation->fill,
            .reorder = variation->reorder,
            .clock_speedup = variation->speeds_clock ? CLOCK_SPEEDUP : 0,
        });
}

static void add_name(struct hrr_buffer *list, const char *kernel)
{
    hrr_buffer_printf(list, "%s%s", list->size ? " or " : "", hrr_demangle_short(kernel).text);
}

static void list_kernel(const struct hrr_gpu_kernel *kernel, void *context)
{
    struct kernel_lists *lists = context;

    if (kernel->has_atomics)
        add_name(&lists->with_atomics, kernel->name);
    if (kernel->has_read_clock)
        add_name(&lists->with_clock, kernel->name);
}

static void note_possible_causes(const struct hrr_replay *replay, struct hrr_witness *witness)
{
    const struct hrr_model *model = &replay->operations->model;
    struct kernel_lists lists = {0};

    witness->had_parallel_work = model->streams.finished.count > 1 || model->graphs.last_serial > 0;
    replay->softgpu->list_unsteady(list_kernel, &lists);
    snprintf(witness->with_atomics, HRR_WITNESS_NAMES, "%s", hrr_buffer_text(&lists.with_atomics));
    snprintf(witness->with_clock, HRR_WITNESS_NAMES, "%s", hrr_buffer_text(&lists.with_clock));
    hrr_buffer_free(&lists.with_atomics);
    hrr_buffer_free(&lists.with_clock);
}

static void sample_element(struct hrr_witness *witness, const struct hrr_result_piece *piece,
                           size_t start, size_t size)
{
    for (size_t at = start; at < start + size && witness->count < HRR_WITNESS_BYTES; at++) {
        if (piece->actual[at] != piece->expected[at]) {
            witness->offsets[witness->count] = at;
            witness->bytes[witness->count++] = piece->actual[at];
        }
    }
}

void hrr_witness_take(struct hrr_replay_call *call, const struct hrr_result_piece *piece,
                      const struct hrr_tolerance *tolerance, size_t first)
{
    struct hrr_witness *witness = &call->replay->report->store->testimony.witness;
    struct hrr_comparison unused;

    if (witness->count > 0)
        return;
    witness->index = call->recorded->index;
    witness->address = hrr_result_address(piece, 0);
    witness->part = piece->part;
    for (size_t at = first, size; at < piece->size && witness->count < HRR_WITNESS_BYTES;
         at += size) {
        size = hrr_lesser(hrr_element_size(tolerance->type), piece->size - at);
        if (!hrr_tolerance_compare(tolerance, piece->expected + at, piece->actual + at, size,
                                   &unused))
            sample_element(witness, piece, at, size);
    }
    if (call->replay->softgpu)
        note_possible_causes(call->replay, witness);
}

void hrr_probe_look(struct hrr_replay_call *call, const struct hrr_result_piece *piece)
{
    struct hrr_report *report = call->replay->report;
    const struct hrr_witness *witness = &report->store->assignment.witness;
    uint8_t fill = hrr_report_pass(report)->variation.fill;
    bool is_unchanged = true;
    bool is_all_fill = fill == HRR_FIRST_FILL; /* which it may have held before by chance */

    if (witness->count == 0 || witness->index != call->recorded->index ||
        witness->address != hrr_result_address(piece, 0) || witness->part != piece->part)
        return;
    for (uint32_t i = 0; i < witness->count; i++) {
        is_unchanged &= witness->offsets[i] < piece->size &&
                        piece->actual[witness->offsets[i]] == witness->bytes[i];
        is_all_fill &= witness->bytes[i] == fill;
    }
    report->store->testimony.is_unchanged = is_unchanged && !is_all_fill;

    bool seeks_unwritten = fill == HRR_SECOND_FILL ||
                           (fill == HRR_FIRST_FILL && !report->store->testimony.is_unchanged);
    /* To stop would also end the processes that share its memory. */
    if (!seeks_unwritten && !call->replay->ranks)
        hrr_report_stop(report);
}

void hrr_witness_digest(struct hrr_replay *replay, uint64_t index, uint64_t digest)
{
    struct hrr_testimony *testimony = &replay->report->store->testimony;
    const struct hrr_witness *sought = &replay->report->store->assignment.witness;

    if (sought->part == DIGEST_PART)
        testimony->is_unchanged = memcmp(sought->bytes, &digest, sizeof digest) == 0;
    if (testimony->witness.count > 0)
        return;
    testimony->witness =
        (struct hrr_witness){.count = sizeof digest, .index = index, .part = DIGEST_PART};
    memcpy(testimony->witness.bytes, &digest, sizeof digest);
    if (replay->softgpu)
        note_possible_causes(replay, &testimony->witness);
}
