/* The worker's half of --compare: writes playback/launch_log.h. */
#include "archive/notes.h"
#include "common/arithmetic.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/pointers.h"
#include "playback/engine/launch/snapshot.h"
#include "playback/launch_log.h"
#include "playback/report_store.h"
#include "playback/tools/footprint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct launch_logger {
    struct hrr_map counts; /* of the allocations so far, by size */
    struct hrr_map bases;  /* of allocations, by address: which one of its size each is */
    struct hrr_footprint read;
    struct hrr_footprint written;
};

/* Turns one footprint into blocks. */
struct block_maker {
    const struct launch_logger *logger;
    const struct hrr_snapshot *snapshot;
    struct hrr_range_map pointers; /* each argument's, with no size, to its base */
    struct hrr_range_map pieces;
    bool makes_outputs;
    bool has_block;
    struct hrr_logged_output block;
    struct hrr_buffer made;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->compare && replay->options->examines;
}

static int descriptor_of(const struct hrr_event *event)
{
    return event->replay->report->store->assignment.log_descriptor;
}

static bool fail(const struct hrr_event *event)
{
    return HRR_TOOL_FAIL(event, "--compare cannot keep what the launches wrote: %s",
                         strerror(errno));
}

/* An earlier pass may have written it. */
static bool start(const struct hrr_event *event)
{
    return (ftruncate(descriptor_of(event), 0) == 0 &&
            lseek(descriptor_of(event), 0, SEEK_SET) == 0) ||
           fail(event);
}

static bool allocate(const struct hrr_event *event)
{
    struct launch_logger *logger = event->state;

    struct hrr_map_entry *count = hrr_map_insert(&logger->counts, event->allocation->size);
    struct hrr_map_entry *base = hrr_map_insert(&logger->bases, event->allocation->live);
    if (count && base)
        base->number =
            hrr_hash_bytes((uint64_t[]){count->key, count->number++}, 2 * sizeof(uint64_t)).low;
    return (count && base) || fail(event);
}

static bool note_access(const struct hrr_event *event)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;
    struct launch_logger *logger = event->state;
    bool succeeded = true;

    for (size_t i = 0; i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];

        if (span->space != HRR_SPACE_GLOBAL)
            continue;
        if (transfer->kind != HRR_GPU_WRITE && !hrr_footprint_has(&logger->written, span->address))
            succeeded &= hrr_footprint_add(&logger->read, span->address, span->size);
        if (transfer->kind != HRR_GPU_READ)
            succeeded &= hrr_footprint_add(&logger->written, span->address, span->size);
    }
    return succeeded || fail(event);
}

static bool find_changes(const struct hrr_snapshot *snapshot, struct hrr_footprint *changed)
{
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        for (size_t page = 0; piece->after && page < piece->size; page += HRR_PAGE) {
            size_t end = hrr_lesser(piece->size, page + HRR_PAGE);

            if (memcmp(piece->before + page, piece->after + page, end - page) == 0)
                continue;
            for (size_t byte = page; byte < end; byte++) {
                if (piece->before[byte] != piece->after[byte] &&
                    !hrr_footprint_add(changed, piece->address + byte, 1))
                    return false;
            }
        }
    }
    return true;
}

/* Names an address by the nearest argument at or below it, and lowers `size` to where that holds.
 */
static struct hrr_block_name name_address(const struct block_maker *maker,
                                          const struct hrr_reachable *region, uint64_t address,
                                          uint64_t *size)
{
    const struct hrr_range *below = hrr_range_map_floor(&maker->pointers, address);
    const struct hrr_range *above = hrr_range_map_ceiling(&maker->pointers, address + 1);
    const struct hrr_map_entry *allocation = hrr_map_find(&maker->logger->bases, region->address);

    if (above && above->start < region->address + region->size)
        *size = hrr_lesser(*size, above->start - address);
    if (below && below->start >= region->address)
        return (struct hrr_block_name){below->number, (int64_t)(address - below->start)};
    if (above && above->start < region->address + region->size)
        return (struct hrr_block_name){above->number, (int64_t)(address - above->start)};
    return (struct hrr_block_name){
        HRR_LOG_OTHER_BASE |
            (allocation && !region->global ? allocation->number : region->identity),
        (int64_t)(address - region->address)};
}

/* A pointer in data counts as the place that it points to. */
static void name_pointers(const struct block_maker *maker, uint8_t *bytes, size_t size)
{
    struct hrr_reachable region;
    uint64_t word;

    for (size_t offset = 0; offset + sizeof word <= size; offset += sizeof word) {
        memcpy(&word, bytes + offset, sizeof word);
        if (!hrr_may_be_pointer(word) ||
            !hrr_regions_find(maker->snapshot->globals, word, 1, &region))
            continue;
        struct hrr_block_name name = name_address(maker, &region, word, &(uint64_t){0});
        word = hrr_hash_bytes(&name, sizeof name).low;
        memcpy(bytes + offset, &word, sizeof word);
    }
}

static void end_block(struct block_maker *maker)
{
    struct hrr_logged_output *block = &maker->block;

    if (!maker->has_block)
        return;
    name_pointers(maker, block->bytes, sizeof block->bytes);
    if (maker->makes_outputs)
        hrr_buffer_append(&maker->made, block, sizeof *block);
    else
        hrr_buffer_append(&maker->made,
                          &(struct hrr_logged_input){
                              block->name, hrr_hash_bytes(block->mask, sizeof block->mask).low,
                              hrr_hash_bytes(block->bytes, sizeof block->bytes).low},
                          sizeof(struct hrr_logged_input));
    maker->has_block = false;
}

/* Copies what the snapshot has of a range into the block, which starts at the address `first`. */
static void fill_block(struct block_maker *maker, uint64_t first, uint64_t address, uint64_t size)
{
    for (const struct hrr_range *range = hrr_range_map_overlap(&maker->pieces, address, size);
         range && range->start < address + size;
         range = hrr_range_map_next(&maker->pieces, range)) {
        const struct hrr_piece *piece = range->pointer;
        const uint8_t *bytes = maker->makes_outputs && piece->after ? piece->after : piece->before;
        uint64_t start = hrr_greater(address, range->start);

        memcpy(maker->block.bytes + (start - first), bytes + (start - range->start),
               hrr_lesser(address + size, range->start + range->size) - start);
    }
}

static bool add_run(uint64_t address, uint64_t size, void *context)
{
    struct block_maker *maker = context;
    const struct hrr_range *range;

    for (uint64_t end = address + size;
         address < end && (range = hrr_range_map_overlap(&maker->pieces, address, end - address));
         address += size) {
        address = hrr_greater(address, range->start);
        size = hrr_lesser(end, range->start + range->size) - address;

        struct hrr_block_name name = name_address(
            maker, &((const struct hrr_piece *)range->pointer)->region, address, &size);
        uint64_t skipped = (uint64_t)name.offset % HRR_LOG_BLOCK;
        name.offset -= (int64_t)skipped;
        size = hrr_lesser(size, HRR_LOG_BLOCK - skipped);
        if (!maker->has_block || hrr_block_order(&name, &maker->block.name) != 0) {
            end_block(maker);
            maker->block = (struct hrr_logged_output){.name = name};
            maker->has_block = true;
            if (!maker->snapshot->watcher)
                fill_block(maker, address - skipped, address - skipped, HRR_LOG_BLOCK);
        }
        fill_block(maker, address - skipped, address, size);
        for (uint64_t byte = skipped; byte < skipped + size; byte++)
            maker->block.mask[byte / 8] |= (uint8_t)(1U << byte % 8);
    }
    return true;
}

/* Finds the pointers among the arguments, and hashes the rest. */
static bool read_arguments(struct block_maker *maker, uint64_t *hash)
{
    const struct hrr_launch *launch = maker->snapshot->launch;
    const struct hrr_value *layout = hrr_value_find(launch->kernel, "arguments");
    struct hrr_reachable region;

    for (size_t i = 0; i < hrr_value_count(layout); i++) {
        uint64_t start = hrr_note_number(hrr_value_at(layout, i), "offset");
        uint64_t end = hrr_lesser(start + hrr_note_number(hrr_value_at(layout, i), "size"),
                                  launch->argument_size);

        for (uint64_t offset = start; offset < end; offset += sizeof(uint64_t)) {
            uint64_t word = 0;

            memcpy(&word, launch->arguments + offset, hrr_lesser(sizeof word, end - offset));
            if (!hrr_regions_find(maker->snapshot->globals, word, 1, &region)) {
                *hash = hrr_hash_bytes((uint64_t[]){*hash, word}, 2 * sizeof word).low;
            } else if (!hrr_range_map_overlap(&maker->pointers, word, 0)) {
                struct hrr_range *pointer =
                    hrr_range_map_insert(&maker->pointers, word, 0, NULL, NULL);

                if (!pointer)
                    return false;
                pointer->number = i << 16 | (offset - start);
            }
        }
    }
    return true;
}

/* Returns how many it added to `made`. */
static uint64_t make_blocks(struct block_maker *maker, const struct hrr_footprint *footprint,
                            bool makes_outputs)
{
    size_t size =
        makes_outputs ? sizeof(struct hrr_logged_output) : sizeof(struct hrr_logged_input);
    size_t start = maker->made.size;

    maker->makes_outputs = makes_outputs;
    maker->made.failed |= !hrr_footprint_visit(footprint, add_run, maker);
    end_block(maker);
    if (maker->made.size > start)
        qsort(maker->made.data + start, (maker->made.size - start) / size, size, hrr_block_order);
    return (maker->made.size - start) / size;
}

static bool log_launch(const struct hrr_event *event)
{
    const struct hrr_snapshot *snapshot = event->launch->snapshot;
    struct launch_logger *logger = event->state;
    struct block_maker maker = {.logger = logger, .snapshot = snapshot};
    struct hrr_logged_launch logged = {event->launch->position, event->call->kernel,
                                       .is_exact = snapshot->watcher != NULL};

    if (!logged.is_exact) {
        hrr_footprint_free(&logger->read);
        hrr_footprint_free(&logger->written);
    }
    bool succeeded = read_arguments(&maker, &logged.argument_hash) &&
                     (logged.is_exact || find_changes(snapshot, &logger->written));
    for (size_t i = 0; succeeded && i < snapshot->piece_count; i++)
        succeeded =
            hrr_range_map_insert(&maker.pieces, snapshot->pieces[i].address,
                                 snapshot->pieces[i].size, &snapshot->pieces[i], NULL) != NULL;
    logged.input_count = make_blocks(&maker, &logger->read, false);
    size_t input_size = maker.made.size;
    logged.output_count = make_blocks(&maker, &logger->written, true);
    logged.output_hash =
        hrr_hash_bytes(hrr_buffer_text(&maker.made) + input_size, maker.made.size - input_size).low;
    hrr_footprint_free(&logger->read);
    hrr_footprint_free(&logger->written);

    succeeded = (succeeded && !maker.made.failed &&
                 hrr_write_all(descriptor_of(event), &logged, sizeof logged) &&
                 hrr_write_all(descriptor_of(event), maker.made.data, maker.made.size)) ||
                fail(event);
    hrr_buffer_free(&maker.made);
    hrr_range_map_free(&maker.pointers);
    hrr_range_map_free(&maker.pieces);
    return succeeded;
}

static bool whole_graph(const struct hrr_event *event)
{
    hrr_replay_note(event->call, HRR_SECTION_DOUBT,
                    "--compare leaves this graph's kernels out, since it cannot run node by node: "
                    "record the program with graphs turned off");
    return true;
}

const struct hrr_tool hrr_log_launches_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct launch_logger),
    .is_serial = true,
    .needs = HRR_NEED_INPUTS,
    .gpu_checks = HRR_CHECK_ACCESSES,
    .on = {[HRR_ON_START] = start,
           [HRR_ON_ALLOCATE] = allocate,
           [HRR_ON_ACCESS] = note_access,
           [HRR_ON_LAUNCHED] = log_launch,
           [HRR_ON_WHOLE_GRAPH] = whole_graph},
};
