#include "runtime/memory/shadow.h"

#include "archive/encoder.h"
#include "common/arithmetic.h"
#include "runtime/caveat.h"
#include "runtime/memory/boxes.h"
#include "runtime/session.h"

#include <stdlib.h>

enum {
    WORD = 8,         /* runs hold whole words, so that replay can translate a pointer in one */
    BLOCK = 1024,     /* compared at a time while nothing differs */
    LEAST_GAP = 64,   /* fewer unchanged bytes than this do not end a run */
    MOST_RUNS = 4096, /* the gap grows with the range, to keep a call's record small */
    PIECE = 16 << 20, /* a first copy is cut up, so that its untouched parts are stored once */
};

static uint8_t *shadow_at(const struct hrr_region *region, uint64_t address)
{
    return region->shadow + (address - region->start);
}

/* The GPU may be writing while we read, which is no fault: such bytes are called uncertain. */
static bool differs(const struct hrr_region *region, uint64_t address, uint64_t size)
{
    return memcmp(hrr_memory_at(address), shadow_at(region, address), size) != 0;
}

static uint64_t word_end(uint64_t address, uint64_t end)
{
    return hrr_lesser((address | (WORD - 1)) + 1, end);
}

static uint64_t first_change(const struct hrr_region *region, uint64_t address, uint64_t end)
{
    while (address < end) {
        uint64_t block_end = hrr_lesser((address | (BLOCK - 1)) + 1, end);
        if (differs(region, address, block_end - address))
            for (; address < block_end; address = word_end(address, end))
                if (differs(region, address, word_end(address, end) - address))
                    return address;
        address = block_end;
    }
    return end;
}

static uint64_t run_end(const struct hrr_region *region, uint64_t start, uint64_t end, uint64_t gap)
{
    uint64_t last = word_end(start, end);
    while (last < end) {
        uint64_t next = hrr_lesser(last + gap, end);
        if (!differs(region, last, next - last))
            break;
        last = next;
    }
    uint64_t tail = (last - 1) & ~(uint64_t)(WORD - 1);
    for (; tail > start && !differs(region, tail, last - tail); tail -= WORD)
        last = tail;
    return last;
}

static void attach_run(const struct hrr_shadow_context *context, struct hrr_region *region,
                       const char *name, uint64_t start, uint64_t size)
{
    uint8_t *copy = shadow_at(region, start);
    /* Untouched pages of the shadow take no memory. */
    if (differs(region, start, size))
        memcpy(copy, hrr_memory_at(start), size);
    struct hrr_box box = hrr_box_linear(start, size);
    hrr_box_attach(context->call, name, &box, copy, false);
    box.start = (uintptr_t)copy;
    hrr_regions_expose_from(context->regions, &box);
}

static void attach_changes(const struct hrr_shadow_context *context, struct hrr_region *region,
                           const char *name, const struct hrr_box *part)
{
    uint64_t end = part->start + part->width;
    uint64_t gap = LEAST_GAP + part->width / MOST_RUNS / WORD * WORD;
    for (uint64_t start = first_change(region, part->start, end); start < end;) {
        uint64_t stop = run_end(region, start, end, gap);
        attach_run(context, region, name, start, stop - start);
        start = first_change(region, stop, end);
    }
}

static bool next_part(const struct hrr_shadow_context *context, const struct hrr_region *region,
                      const struct hrr_box *range, uint64_t *position, struct hrr_box *part)
{
    while (hrr_pending_next_quiet(context->downloads, range, position, part)) {
        if (!region->doubtful || hrr_box_is_readable(part))
            return true;
        hrr_capture_caveat("host_memory", "host memory that the GPU can reach became unreadable, "
                                          "so changes in it are not recorded");
    }
    return false;
}

bool hrr_shadow_start_blank(struct hrr_region *region)
{
    region->shadow = calloc(1, region->size);
    if (!region->shadow)
        hrr_capture_out_of_memory();
    return region->shadow != NULL;
}

bool hrr_shadow_start(const struct hrr_shadow_context *context, struct hrr_region *region)
{
    if (!hrr_shadow_start_blank(region))
        return false;
    struct hrr_box whole = hrr_box_linear(region->start, region->size);
    struct hrr_box part;
    for (uint64_t position = 0; next_part(context, region, &whole, &position, &part);)
        for (uint64_t done = 0; done < part.width; done += PIECE)
            attach_run(context, region, "host_write", part.start + done,
                       hrr_lesser(PIECE, part.width - done));
    region->settled_in = context->lull;
    return true;
}

bool hrr_shadow_is_settled(const struct hrr_shadow_context *context,
                           const struct hrr_region *region)
{
    return context->lull && region->settled_in == context->lull;
}

bool hrr_shadow_is_stale(const struct hrr_shadow_context *context, const struct hrr_region *region)
{
    struct hrr_box whole = hrr_box_linear(region->start, region->size);
    struct hrr_box part;
    for (uint64_t position = 0;
         hrr_pending_next_quiet(context->downloads, &whole, &position, &part);)
        if (hrr_box_is_readable(&part) && differs(region, part.start, part.width))
            return true;
    return false;
}

void hrr_shadow_take_writes(const struct hrr_shadow_context *context, struct hrr_region *region,
                            uint64_t start, uint64_t size)
{
    const char *name = "host_uncertain";
    if (!region->users)
        name = hrr_shadow_is_settled(context, region) ? "host_write" : "host_unnamed";
    struct hrr_box range =
        hrr_box_linear(start, hrr_lesser(size, region->start + region->size - start));
    struct hrr_box part;
    for (uint64_t position = 0; next_part(context, region, &range, &position, &part);)
        attach_changes(context, region, name, &part);
    if (range.width == region->size)
        region->settled_in = context->lull;
}

void hrr_shadow_take_results(const struct hrr_shadow_context *context, struct hrr_region *region)
{
    struct hrr_box whole = hrr_box_linear(region->start, region->size);
    struct hrr_box part;
    for (uint64_t position = 0; next_part(context, region, &whole, &position, &part);) {
        attach_changes(context, region, "host_result", &part);
        struct hrr_encoder *encoder = hrr_capture_attach(context->call, "host_check");
        hrr_put_record(encoder);
        hrr_put_address(hrr_put_key(encoder, "address"), part.start);
        hrr_put_unsigned(hrr_put_key(encoder, "size"), part.width);
        hrr_put_end(encoder);
    }
    region->settled_in = context->lull;
}
