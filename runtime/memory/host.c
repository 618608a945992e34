#include "runtime/memory/host.h"

#include "archive/encoder.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/transfers.h"

#include <stdlib.h>

/* While the GPU is busy, every launch and wait looks for changes. These bound what that costs. */
enum {
    SMALL = 64 << 10,
    UPLOAD_LOOK = 16 << 10,
    QUICK_LOOK = 1 << 20,
    THOROUGH_LOOK = 16 << 20,
};

static struct hrr_shadow_context context_of(struct hrr_host *host, struct hrr_capture_call *call)
{
    return (struct hrr_shadow_context){call, &host->regions, &host->pending};
}

static struct hrr_region *region_of(const struct hrr_host *host, const struct hrr_box *box)
{
    return hrr_regions_host(&host->regions, box->start);
}

bool hrr_host_is_quiet(const struct hrr_host *host)
{
    return host->pending.count == 0 && host->regions.exposed.count == 0 && host->recent_count == 0;
}

void hrr_host_watch(struct hrr_host *host, struct hrr_capture_call *call, bool thorough)
{
    struct hrr_shadow_context context = context_of(host, call);
    uint64_t budget = thorough ? THOROUGH_LOOK : QUICK_LOOK;
    /* Launches are too many to pay for the rare upload whose source is written late. */
    uint64_t upload_budget = thorough ? THOROUGH_LOOK : call->kernel ? 0 : UPLOAD_LOOK;
    for (size_t i = 0; i < host->pending.count; i++) {
        struct hrr_pending *item = &host->pending.items[i];
        uint64_t size = hrr_box_size(&item->transfer.host);
        if (item->kind == HRR_PENDING_UPLOAD && size <= upload_budget) {
            upload_budget -= size;
            hrr_upload_watch(host, call, item);
        } else if (item->kind == HRR_PENDING_REACH && (size <= budget || size <= SMALL)) {
            budget -= size < budget ? size : budget;
            hrr_shadow_take_writes(&context, region_of(host, &item->transfer.host),
                                   item->transfer.host.start, size);
        }
    }
}

static void remember(struct hrr_host *host, const struct hrr_region *region)
{
    for (size_t i = 0; i < host->recent_count; i++)
        if (host->recent[i] == region->start)
            return;
    if (host->recent_count < HRR_HOST_RECENT)
        host->recent[host->recent_count++] = region->start;
    else
        host->recent[host->recent_next++ % HRR_HOST_RECENT] = region->start;
}

static bool reaches(const struct hrr_host *host, const struct hrr_capture_call *call,
                    const struct hrr_region *region)
{
    /* A call's items are added under one hold of the lock, so they are the last. */
    for (size_t i = host->pending.count; i > 0 && host->pending.items[i - 1].owner == call; i--)
        if (host->pending.items[i - 1].transfer.host.start == region->start)
            return true;
    return false;
}

static void add_user(struct hrr_host *host, const struct hrr_capture_call *call,
                     struct hrr_region *region)
{
    struct hrr_pending item = {
        .kind = HRR_PENDING_REACH,
        .transfer.host = hrr_box_linear(region->start, region->size),
        .owner = call,
    };
    region->users += hrr_pending_add(&host->pending, &item);
}

static void reach(struct hrr_host *host, struct hrr_capture_call *call, uint64_t pointer)
{
    struct hrr_region *region = hrr_regions_host(&host->regions, pointer);
    if (!region || reaches(host, call, region))
        return;
    struct hrr_shadow_context context = context_of(host, call);
    hrr_put_address(hrr_capture_attach(call, "host_reach"), region->start);
    if (!region->shadow) {
        if (!hrr_shadow_start(&context, region))
            return;
    } else if (region->users == 0) {
        hrr_shadow_take_writes(&context, region, region->start, region->size);
    } else if (region->size > SMALL) {
        hrr_shadow_take_writes(&context, region, hrr_region_unalias(region, pointer), SMALL);
    }
    add_user(host, call, region);
    if (region->size <= SMALL && !region->exposed)
        remember(host, region);
}

static void begin_kernel(struct hrr_host *host, struct hrr_capture_call *call)
{
    struct hrr_shadow_context context = context_of(host, call);
    for (size_t i = 0; i < host->recent_count; i++) {
        struct hrr_region *region = hrr_regions_host(&host->regions, host->recent[i]);
        if (region->users == 0)
            hrr_shadow_take_writes(&context, region, region->start, region->size);
    }
    /* Reaching one region may expose more. */
    for (size_t i = 0; i < host->regions.exposed.count; i++)
        reach(host, call, host->regions.exposed.items[i]);
}

static void begin_upload(struct hrr_host *host, struct hrr_capture_call *call,
                         const struct hrr_transfer *upload, bool lasting)
{
    const struct hrr_box *box = &upload->host;
    struct hrr_region *region = region_of(host, box);
    if (region && region->shadow) {
        struct hrr_shadow_context context = context_of(host, call);
        if (!reaches(host, call, region))
            hrr_shadow_take_writes(&context, region, box->start, hrr_box_extent(box));
        return;
    }
    hrr_upload_take(host, call, upload, lasting);
}

void hrr_host_begin(struct hrr_host *host, struct hrr_capture_call *call, const struct hrr_use *use,
                    bool lasting)
{
    for (size_t i = 0; i < use->pointers.count; i++)
        reach(host, call, use->pointers.items[i]);
    if (use->runs_kernel)
        begin_kernel(host, call);
    size_t exposed = host->regions.exposed.count;
    for (size_t i = 0; i < use->transfer_count; i++)
        if (!use->transfers[i].to_host)
            begin_upload(host, call, &use->transfers[i], lasting);
    /* A graph may upload a pointer for its own kernels. */
    for (; use->runs_kernel && exposed < host->regions.exposed.count; exposed++)
        reach(host, call, host->regions.exposed.items[exposed]);
    for (size_t i = 0; i < use->transfer_count; i++) {
        struct hrr_pending item = {HRR_PENDING_DOWNLOAD, use->transfers[i], .owner = call};
        if (item.transfer.to_host)
            hrr_pending_add(&host->pending, &item);
    }
}

void hrr_host_adopt(struct hrr_host *host, struct hrr_capture_call *call)
{
    for (size_t i = 0; i < host->regions.exposed.count; i++) {
        struct hrr_region *region =
            hrr_regions_host(&host->regions, host->regions.exposed.items[i]);
        if (region->shadow || !hrr_shadow_start_blank(region))
            continue;
        hrr_put_address(hrr_capture_attach(call, "host_reach"), region->start);
        add_user(host, call, region);
    }
}

/* Takes items off the list, and leaves them in `taken`. */
static void withdraw(struct hrr_host *host, hrr_pending_test *matches, const void *context,
                     struct hrr_pending_list *taken)
{
    hrr_pending_take(&host->pending, matches, context, taken);
    for (size_t i = 0; i < taken->count; i++)
        if (taken->items[i].kind == HRR_PENDING_REACH)
            region_of(host, &taken->items[i].transfer.host)->users--;
    uint64_t oldest = host->timeline.last_ticket + 1;
    for (size_t i = 0; i < host->pending.count; i++)
        if (!host->pending.items[i].owner && host->pending.items[i].ticket.number < oldest)
            oldest = host->pending.items[i].ticket.number;
    host->timeline.oldest_open = oldest;
}

static void drop(struct hrr_host *host, hrr_pending_test *matches, const void *context)
{
    struct hrr_pending_list dropped = {0};
    withdraw(host, matches, context, &dropped);
    free(dropped.items);
}

static bool is_superseded(const struct hrr_pending *item, const void *context)
{
    const struct hrr_pending *later = context;
    return !item->owner && item->kind == later->kind && item->ticket.lane == later->ticket.lane &&
           item->ticket.number < later->ticket.number &&
           memcmp(&item->transfer.host, &later->transfer.host, sizeof item->transfer.host) == 0;
}

static bool is_owned(const struct hrr_pending *item, const void *call)
{
    return item->owner == call;
}

void hrr_host_queue(struct hrr_host *host, const struct hrr_capture_call *call,
                    struct hrr_stream_name stream, struct hrr_horizon *horizon)
{
    struct hrr_pending_list own = {0};
    for (size_t i = 0; i < host->pending.count; i++) {
        struct hrr_pending *item = &host->pending.items[i];
        if (item->owner != call)
            continue;
        item->owner = NULL;
        item->stream = stream.handle;
        item->ticket =
            own.count ? own.items[0].ticket : hrr_timeline_issue(&host->timeline, stream, horizon);
        hrr_pending_add(&own, item);
    }
    /* Without this, the list would grow with each launch until the next wait. */
    for (size_t i = 0; i < own.count; i++)
        drop(host, is_superseded, &own.items[i]);
    free(own.items);
}

void hrr_host_cancel(struct hrr_host *host, const struct hrr_capture_call *call)
{
    drop(host, is_owned, call);
}

static bool is_covered(const struct hrr_pending *item, const void *horizon)
{
    return !item->owner && hrr_horizon_covers(horizon, &item->ticket);
}

void hrr_host_finish(struct hrr_host *host, struct hrr_capture_call *call,
                     const struct hrr_horizon *horizon)
{
    struct hrr_pending_list finished = {0};
    withdraw(host, is_covered, horizon, &finished);
    for (size_t i = 0; i < finished.count; i++)
        if (finished.items[i].kind == HRR_PENDING_DOWNLOAD)
            hrr_download_take(host, call, &finished.items[i].transfer);

    struct hrr_shadow_context context = context_of(host, call);
    struct hrr_map done = {0};
    for (size_t i = 0; i < finished.count; i++) {
        if (finished.items[i].kind != HRR_PENDING_REACH)
            continue;
        struct hrr_region *region = region_of(host, &finished.items[i].transfer.host);
        if (region->users || hrr_map_find(&done, region->start))
            continue;
        if (!hrr_map_insert(&done, region->start))
            hrr_capture_out_of_memory();
        hrr_shadow_take_results(&context, region);
    }
    hrr_map_free(&done);
    free(finished.items);
}

static bool is_inside(const struct hrr_pending *item, const void *context)
{
    const struct hrr_region *region = context;
    return item->transfer.host.start - region->start < region->size;
}

void hrr_host_detach(struct hrr_host *host, struct hrr_region *region)
{
    if (region->kind != HRR_REGION_DEVICE) {
        drop(host, is_inside, region);
        for (size_t i = 0; i < host->recent_count; i++)
            if (host->recent[i] == region->start)
                host->recent[i] = host->recent[--host->recent_count];
    }
    hrr_regions_remove(&host->regions, region);
}

void hrr_host_add(struct hrr_host *host, struct hrr_region *region)
{
    struct hrr_region *stale;
    while ((stale = hrr_regions_overlap(&host->regions, region->start, region->size))) {
        hrr_host_detach(host, stale);
        hrr_region_free(stale);
    }
    hrr_regions_add(&host->regions, region);
}

static bool is_on_device(const struct hrr_pending *item, const void *device)
{
    return !item->owner && item->ticket.device == *(const int *)device;
}

void hrr_host_reset(struct hrr_host *host, int device)
{
    drop(host, is_on_device, &device);
    /* Releases differ on which host memory outlives a reset. */
    const struct hrr_range_map *hosts = &host->regions.host;
    for (struct hrr_range *range = NULL; (range = hrr_range_map_next(hosts, range));)
        ((struct hrr_region *)range->pointer)->doubtful = true;

    const struct hrr_range_map *devices = &host->regions.device;
    for (struct hrr_range *range = hrr_range_map_next(devices, NULL); range;) {
        struct hrr_region *region = range->pointer;
        range = hrr_range_map_next(devices, range);
        if (region->device == device) {
            hrr_regions_remove(&host->regions, region);
            hrr_region_free(region);
        }
    }
}
