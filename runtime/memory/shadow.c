#include "runtime/memory/shadow.h"

#include "archive/writer.h"
#include "common/arithmetic.h"
#include "common/log.h"
#include "common/number.h"
#include "runtime/caveat.h"
#include "runtime/memory/boxes.h"
#include "runtime/memory/sieve.h"
#include "runtime/session.h"
#include "runtime/settings.h"

#include <stdlib.h>

enum {
    WORD = 8,            /* runs hold whole words, so that replay can translate a pointer in one */
    BLOCK = 4096,        /* compared at a time while nothing differs */
    LEAST_GAP = 64,      /* about what one more attachment takes */
    RUNS_PER_GAP = 4096, /* the gap then doubles, which keeps a call's record small */
    PIECE = 16 << 20,    /* a first copy is cut up, so that its untouched parts are stored once */
    NOTICEABLE = 256 << 20,
};

/* The end of the aligned unit of `unit` bytes that holds `bytes + offset`. */
static size_t unit_end(const uint8_t *bytes, size_t offset, size_t unit, size_t size)
{
    return hrr_lesser(offset + unit - (uintptr_t)(bytes + offset) % unit, size);
}

/* Others may be writing while we read, which is no fault: a later comparison sees the rest. */
static bool differs(const uint8_t *bytes, const uint8_t *copy, size_t from, size_t to)
{
    return memcmp(bytes + from, copy + from, to - from) != 0;
}

static size_t first_difference(const uint8_t *bytes, const uint8_t *copy, size_t offset,
                               size_t size)
{
    while (offset < size) {
        size_t end = unit_end(bytes, offset, BLOCK, size);
        if (differs(bytes, copy, offset, end))
            for (; offset < end; offset = unit_end(bytes, offset, WORD, size))
                if (differs(bytes, copy, offset, unit_end(bytes, offset, WORD, size)))
                    return offset;
        offset = end;
    }
    return size;
}

size_t hrr_next_difference(const uint8_t *bytes, const uint8_t *copy, size_t size, size_t gap,
                           size_t *offset)
{
    size_t start = *offset = first_difference(bytes, copy, *offset, size);
    size_t end = unit_end(bytes, start, WORD, size);
    while (end < size && differs(bytes, copy, end, hrr_lesser(end + gap, size)))
        end = hrr_lesser(end + gap, size);
    while (end - start > WORD && (uintptr_t)(bytes + end) % WORD == 0 &&
           !differs(bytes, copy, end - WORD, end))
        end -= WORD;
    return end - start;
}

struct look {
    struct hrr_shadows *shadows;
    struct hrr_capture_call *call;
    struct hrr_region *region;
    uint64_t launches; /* that have been queued before it */
};

static void attach_run(const struct look *look, uint64_t start, uint64_t size)
{
    struct hrr_region *region = look->region;
    uint8_t *copy = region->shadow + (start - region->memory.start);
    struct hrr_attachment change = {
        .kind = HRR_ATTACHED_HOST_CHANGE,
        .box = hrr_box_linear(start, size),
        .number = region->compared_at < look->launches ? region->compared_at + 1 : 0,
        .is_busy = region->reached_by > look->shadows->idle_at,
    };
    /* Untouched pages of the shadow take no memory. */
    if (differs(hrr_memory_at(start), copy, 0, size))
        memcpy(copy, hrr_memory_at(start), size);
    hrr_sieve_forget(region, start, size);
    hrr_attach_box(look->call, &change, copy);
    change.box.start = (uintptr_t)copy;
    hrr_regions_expose_from(&look->shadows->regions, &change.box,
                            hrr_lesser(region->compared_at, look->launches));
}

static bool can_read(const struct hrr_region *region, uint64_t start, uint64_t size)
{
    struct hrr_box box = hrr_box_linear(start, size);
    if (!region->doubtful || hrr_box_is_readable(&box))
        return true;
    /* Other kinds end rightly: with a reset of the device, or with their library. */
    if (region->memory.kind == HRR_MEMORY_REGISTERED)
        hrr_capture_caveat(
            "host_memory",
            "host memory that the GPU can reach became unreadable, so changes in it are "
            "not recorded: unregister it before unmapping or protecting it");
    return false;
}

static void take_changes(const struct look *look, uint64_t start, uint64_t end, bool is_first,
                         size_t *runs)
{
    const struct hrr_region *region = look->region;
    for (uint64_t size; (size = hrr_coverage_next_gap(&look->shadows->downloads, &start, end));
         start += size) {
        const uint8_t *copy = region->shadow + (start - region->memory.start);
        if (!can_read(region, start, size))
            continue;
        for (size_t offset = 0, length = 1; offset < size && length; offset += length) {
            size_t gap = (size_t)LEAST_GAP << (*runs)++ / RUNS_PER_GAP;
            length = is_first ? hrr_lesser(PIECE, size - offset)
                              : hrr_next_difference(hrr_memory_at(start), copy, size, gap, &offset);
            if (length)
                attach_run(look, start + offset, length);
        }
    }
}

static void attach_address(const struct look *look, enum hrr_attachment_kind kind)
{
    hrr_attach(look->call, &(struct hrr_attachment){kind, .box.start = look->region->memory.start});
}

/* Replay still gets its present bytes. */
static void leave_unwatched(const struct look *look)
{
    struct hrr_region *region = look->region;
    struct hrr_attachment upload = {
        HRR_ATTACHED_UPLOAD, .box = hrr_box_linear(region->memory.start, region->memory.size)};
    region->over_limit = true;
    hrr_capture_blind_spot("watch_limit",
                           "kernels reach more host memory than --watch-limit allows, so changes "
                           "in some of it are not recorded: record without that option");
    if (!look->call->returned && can_read(region, upload.box.start, upload.box.width))
        hrr_attach_box(look->call, &upload, hrr_memory_at(upload.box.start));
}

static bool watch(struct hrr_shadows *shadows, struct hrr_region *region)
{
    if (!shadows->has_watched)
        hrr_writer_note(hrr_capture_writer(), hrr_attachment_name(HRR_ATTACHED_HOST_REACH),
                        &(struct hrr_encoder){0});
    shadows->has_watched = true;
    shadows->watched_bytes += region->memory.size;
    if (hrr_range_map_insert(&shadows->watched, region->memory.start, region->memory.size, region,
                             NULL))
        return true;
    hrr_capture_out_of_memory();
    return false;
}

/* A shadow starts as zeros, as replay's copy does. */
static bool start_shadow(const struct look *look)
{
    struct hrr_region *region = look->region;
    uint64_t limit = hrr_settings()->watch_limit;
    if (region->over_limit)
        return false;
    if (limit && look->shadows->watched_bytes + region->memory.size > limit) {
        leave_unwatched(look);
        return false;
    }
    region->shadow = calloc(1, region->memory.size);
    if (!region->shadow)
        hrr_capture_out_of_memory();
    return region->shadow && watch(look->shadows, region);
}

/* An exposed region is compared before every launch, which the archive need say only once. */
static void compare_whole(const struct look *look, bool is_named)
{
    struct hrr_region *region = look->region;
    bool is_first = !region->shadow;
    size_t runs = 0;
    if (is_first && !start_shadow(look))
        return;
    if (is_named || is_first)
        attach_address(look, HRR_ATTACHED_HOST_REACH);
    if (region->exposed && !region->announced)
        attach_address(look, HRR_ATTACHED_HOST_EXPOSED);
    region->announced = region->exposed;
    if (!is_first)
        hrr_sieve_sift(region);
    for (uint64_t start = region->memory.start, size; (size = hrr_sieve_next(region, &start));
         start += size)
        take_changes(look, start, start + size, is_first, &runs);
    region->compared_at = look->shadows->launches;
}

static void reach(struct look *look, uint64_t pointer, bool is_named)
{
    struct hrr_region *region = hrr_regions_host(&look->shadows->regions, pointer);
    if (!region || region->reached_by == look->shadows->calls)
        return;
    if (!region->shadow && !region->exposed)
        region->compared_at = look->launches;
    look->region = region;
    compare_whole(look, is_named);
    region->reached_by = look->shadows->calls;
}

/* The CPU has had all of them to itself, and this is the one time to see how it left them. */
static void compare_others(struct look *look)
{
    bool has_others = false;
    for (const struct hrr_range *range = NULL;
         (range = hrr_range_map_next(&look->shadows->watched, range));) {
        look->region = range->pointer;
        if (look->region->exposed || look->region->reached_by == look->shadows->calls)
            continue;
        compare_whole(look, false);
        has_others = true;
    }
    if (has_others)
        hrr_attach(look->call, &(struct hrr_attachment){.kind = HRR_ATTACHED_HOST_CHECK});
}

void hrr_shadows_before_work(struct hrr_shadows *shadows, struct hrr_capture_call *call,
                             const struct hrr_numbers *pointers, bool is_launch)
{
    const struct hrr_numbers *exposed = &shadows->regions.exposed;
    struct look look = {shadows, call, NULL, shadows->launches};
    bool is_first = is_launch && shadows->launches == shadows->launches_at_idle;
    shadows->calls++;
    shadows->launches += is_launch;
    for (size_t i = 0; i < pointers->count; i++)
        reach(&look, pointers->items[i], true);
    if (is_first)
        compare_others(&look);
    /* Comparing one region may expose more. */
    for (size_t i = 0; is_launch && i < exposed->count; i++)
        reach(&look, exposed->items[i], false);
    if (is_launch && shadows->watched.count)
        hrr_attach(call,
                   &(struct hrr_attachment){HRR_ATTACHED_HOST_LAUNCH, .number = shadows->launches});
}

void hrr_shadows_take_part(struct hrr_shadows *shadows, struct hrr_capture_call *call,
                           struct hrr_region *region, uint64_t start, uint64_t size)
{
    uint64_t end = region->memory.start + region->memory.size;
    take_changes(&(struct look){shadows, call, region, shadows->launches}, start,
                 start + hrr_lesser(size, end - start), false, &(size_t){0});
}

void hrr_shadows_adopt(struct hrr_shadows *shadows, struct hrr_capture_call *call)
{
    const struct hrr_numbers *exposed = &shadows->regions.exposed;
    for (size_t i = 0; i < exposed->count; i++) {
        struct look look = {shadows, call, hrr_regions_host(&shadows->regions, exposed->items[i]),
                            shadows->launches};
        if (!look.region || look.region->shadow || !start_shadow(&look))
            continue;
        look.region->announced = true;
        attach_address(&look, HRR_ATTACHED_HOST_REACH);
        attach_address(&look, HRR_ATTACHED_HOST_EXPOSED);
    }
}

void hrr_shadows_after_wait(struct hrr_shadows *shadows, struct hrr_capture_call *call)
{
    const struct hrr_numbers *exposed = &shadows->regions.exposed;
    struct look look = {shadows, call, NULL, shadows->launches};
    size_t known = exposed->count;
    for (const struct hrr_range *range = NULL;
         (range = hrr_range_map_next(&shadows->watched, range));) {
        look.region = range->pointer;
        compare_whole(&look, false);
    }
    /* A kernel with a pointer to one region may have found another's there. */
    for (; known < exposed->count; known++) {
        look.region = hrr_regions_host(&shadows->regions, exposed->items[known]);
        if (!look.region->shadow && look.region->compared_at < shadows->launches)
            compare_whole(&look, false);
    }
    hrr_attach(call, &(struct hrr_attachment){.kind = HRR_ATTACHED_HOST_CHECK});
    if (shadows->watched_bytes >= NOTICEABLE && !shadows->has_warned)
        hrr_log_warning("kernels reach %s of host memory, which is compared at each wait: "
                        "--watch-limit makes that cheaper, and the replay inconclusive",
                        hrr_size_format(shadows->watched_bytes).text);
    shadows->has_warned |= shadows->watched_bytes >= NOTICEABLE;
}

void hrr_shadows_add(struct hrr_shadows *shadows, struct hrr_region *region)
{
    struct hrr_allocation *stale;
    while ((stale = hrr_allocations_overlap(&shadows->regions.table, &region->memory))) {
        hrr_shadows_remove(shadows, (struct hrr_region *)stale);
        hrr_region_free((struct hrr_region *)stale);
    }
    if (!region->shadow)
        region->compared_at = shadows->launches;
    /* One that a failed release hands back may have a shadow. */
    if (hrr_regions_add(&shadows->regions, region) && region->shadow)
        watch(shadows, region);
}

void hrr_shadows_remove(struct hrr_shadows *shadows, struct hrr_region *region)
{
    if (region->shadow && hrr_range_map_remove(&shadows->watched, region->memory.start))
        shadows->watched_bytes -= region->memory.size;
    hrr_regions_remove(&shadows->regions, region);
}
