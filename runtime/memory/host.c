#include "runtime/memory/host.h"

#include "archive/encoder.h"
#include "common/arithmetic.h"
#include "runtime/memory/transfers.h"
#include "runtime/session.h"

#include <stdlib.h>

/* While the GPU is busy, every launch and wait looks for changes. These bound what that costs. */
enum {
    NEWEST = 8,
    UPLOAD_LOOK = 16 << 10,
    QUICK_LOOK = 1 << 20,
    THOROUGH_LOOK = 16 << 20,
};

static struct hrr_shadow_context context_of(struct hrr_host *host, struct hrr_capture_call *call)
{
    uint64_t lull = host->pending[HRR_PENDING_KERNEL].count ? 0 : host->kernels + 1;
    return (struct hrr_shadow_context){call, &host->regions, &host->pending[HRR_PENDING_DOWNLOAD],
                                       lull};
}

static struct hrr_transfer_context transfers_of(struct hrr_host *host,
                                                struct hrr_capture_call *call)
{
    return (struct hrr_transfer_context){call, &host->regions, &host->pending[HRR_PENDING_UPLOAD],
                                         &host->pending[HRR_PENDING_DOWNLOAD]};
}

static struct hrr_region *region_of(const struct hrr_host *host, const struct hrr_box *box)
{
    return hrr_regions_host(&host->regions, box->start);
}

bool hrr_host_has_pending(const struct hrr_host *host)
{
    for (int kind = 0; kind < HRR_PENDING_KINDS; kind++)
        if (host->pending[kind].count)
            return true;
    return false;
}

bool hrr_host_is_quiet(const struct hrr_host *host)
{
    return !hrr_host_has_pending(host) && host->regions.exposed.count == 0 &&
           host->kept.starts.count == 0;
}

/* The index of the first of a list's newest items. */
static size_t first_new(const struct hrr_pending_list *list)
{
    return list->count > NEWEST ? list->count - NEWEST : 0;
}

static void watch_uploads(struct hrr_host *host, struct hrr_capture_call *call, bool thorough)
{
    struct hrr_transfer_context context = transfers_of(host, call);
    struct hrr_pending_list *uploads = context.uploads;
    uint64_t budget = thorough ? THOROUGH_LOOK : UPLOAD_LOOK;
    for (size_t i = thorough ? 0 : first_new(uploads); i < uploads->count; i++) {
        uint64_t size = hrr_box_size(&uploads->items[i].transfer.host);
        if (size <= budget) {
            budget -= size;
            hrr_upload_watch(&context, &uploads->items[i]);
        }
    }
}

void hrr_host_watch(struct hrr_host *host, struct hrr_capture_call *call, bool thorough)
{
    struct hrr_shadow_context context = context_of(host, call);
    const struct hrr_pending_list *reaches = &host->pending[HRR_PENDING_REACH];
    uint64_t budget = thorough ? THOROUGH_LOOK : QUICK_LOOK;
    for (size_t i = 0; i < reaches->count; i++) {
        const struct hrr_box *box = &reaches->items[i].transfer.host;
        if (box->width <= budget || box->width <= HRR_SHADOW_SMALL) {
            budget -= hrr_lesser(box->width, budget);
            hrr_shadow_take_writes(&context, region_of(host, box), box->start, box->width);
        }
    }
    /* Launches are too many to pay for the rare upload whose source is written late. */
    if (!call->kernel)
        watch_uploads(host, call, thorough);
}

static bool reaches(const struct hrr_host *host, const struct hrr_capture_call *call,
                    const struct hrr_region *region)
{
    /* A call's items are added under one hold of the lock, so they are the last. */
    const struct hrr_pending_list *list = &host->pending[HRR_PENDING_REACH];
    for (size_t i = list->count; i > 0 && list->items[i - 1].owner == call; i--)
        if (list->items[i - 1].transfer.host.start == region->start)
            return true;
    return false;
}

static void add_user(struct hrr_host *host, const struct hrr_capture_call *call,
                     struct hrr_region *region)
{
    struct hrr_pending item = {
        .transfer.host = hrr_box_linear(region->start, region->size),
        .owner = call,
    };
    region->users += hrr_pending_add(&host->pending[HRR_PENDING_REACH], &item);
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
    } else if (region->size > HRR_SHADOW_SMALL) {
        hrr_shadow_take_writes(&context, region, hrr_region_unalias(region, pointer),
                               HRR_SHADOW_SMALL);
    }
    add_user(host, call, region);
    if (!region->exposed)
        hrr_kept_remember(&host->kept, region);
}

static void begin_kernel(struct hrr_host *host, struct hrr_capture_call *call)
{
    struct hrr_shadow_context context = context_of(host, call);
    hrr_kept_take_writes(&host->kept, &context);
    /* Reaching one region may expose more. */
    for (size_t i = 0; i < host->regions.exposed.count; i++)
        reach(host, call, host->regions.exposed.items[i]);
}

static void begin_upload(struct hrr_host *host, struct hrr_capture_call *call,
                         const struct hrr_transfer *upload, bool lasting)
{
    const struct hrr_box *box = &upload->host;
    struct hrr_region *region = region_of(host, box);
    struct hrr_shadow_context context = context_of(host, call);
    struct hrr_transfer_context transfers = transfers_of(host, call);
    if (region && region->shadow && !reaches(host, call, region))
        hrr_shadow_take_writes(&context, region, box->start, hrr_box_extent(box));
    hrr_upload_take(&transfers, upload, lasting);
}

void hrr_host_begin(struct hrr_host *host, struct hrr_capture_call *call, const struct hrr_use *use,
                    bool lasting)
{
    for (size_t i = 0; i < use->pointers.count; i++)
        reach(host, call, use->pointers.items[i]);
    if (use->runs_kernel)
        begin_kernel(host, call);
    size_t exposed = host->regions.exposed.count;
    for (size_t i = 0; i < use->transfers.count; i++)
        if (!use->transfers.items[i].to_host)
            begin_upload(host, call, &use->transfers.items[i], lasting);
    /* A graph may upload a pointer for its own kernels. */
    for (; use->runs_kernel && exposed < host->regions.exposed.count; exposed++)
        reach(host, call, host->regions.exposed.items[exposed]);
    for (size_t i = 0; i < use->transfers.count; i++) {
        struct hrr_pending item = {.transfer = use->transfers.items[i], .owner = call};
        if (!item.transfer.to_host)
            continue;
        hrr_pending_add(&host->pending[HRR_PENDING_DOWNLOAD], &item);
        if (lasting)
            hrr_put_address(hrr_capture_attach(call, "download_due"), item.transfer.host.start);
    }
    if (use->runs_kernel && host->kept.starts.count)
        hrr_pending_add(
            &host->pending[HRR_PENDING_KERNEL],
            &(struct hrr_pending){.transfer.host = hrr_box_linear(0, 1), .owner = call});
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

typedef bool item_test(const struct hrr_pending *item, const void *context);

struct withdrawal {
    struct hrr_host *host;
    enum hrr_pending_kind kind;
    item_test *matches;
    const void *context;
    struct hrr_transfers *taken; /* or NULL */
};

static bool withdraw_item(const struct hrr_pending *item, void *context)
{
    const struct withdrawal *withdrawal = context;
    if (!withdrawal->matches(item, withdrawal->context))
        return false;
    if (withdrawal->kind == HRR_PENDING_REACH)
        region_of(withdrawal->host, &item->transfer.host)->users--;
    if (withdrawal->taken)
        hrr_transfers_add(withdrawal->taken, &item->transfer);
    return true;
}

static void withdraw(struct withdrawal withdrawal, size_t first)
{
    hrr_pending_take(&withdrawal.host->pending[withdrawal.kind], first, withdraw_item, &withdrawal);
}

static void drop(struct hrr_host *host, item_test *matches, const void *context)
{
    for (int kind = 0; kind < HRR_PENDING_KINDS; kind++)
        withdraw((struct withdrawal){host, kind, matches, context, NULL}, 0);
}

static bool is_superseded(const struct hrr_pending *item, const void *context)
{
    const struct hrr_pending *later = context;
    return !item->owner && item->ticket.lane == later->ticket.lane &&
           item->ticket.number < later->ticket.number &&
           memcmp(&item->transfer.host, &later->transfer.host, sizeof item->transfer.host) == 0;
}

static bool is_owned(const struct hrr_pending *item, const void *call)
{
    return item->owner == call;
}

/* Without this, a list would grow with each launch until the next wait. */
static void drop_superseded(struct hrr_host *host, enum hrr_pending_kind kind, uint64_t ticket)
{
    struct hrr_pending_list *list = &host->pending[kind];
    size_t first = kind == HRR_PENDING_REACH || kind == HRR_PENDING_KERNEL ? 0 : first_new(list);
    for (size_t back = 1; back <= list->count - first; back++) {
        struct hrr_pending later = list->items[list->count - back];
        if (!later.owner && later.ticket.number == ticket)
            withdraw((struct withdrawal){host, kind, is_superseded, &later, NULL}, first);
    }
}

void hrr_host_queue(struct hrr_host *host, const struct hrr_capture_call *call,
                    struct hrr_stream_name stream, struct hrr_horizon *horizon)
{
    struct hrr_old_ticket ticket = hrr_timeline_issue(&host->timeline, stream, horizon);
    for (int kind = 0; kind < HRR_PENDING_KINDS; kind++) {
        if (!hrr_pending_queue(&host->pending[kind], call, ticket, stream.handle))
            continue;
        drop_superseded(host, kind, ticket.number);
        host->kernels += kind == HRR_PENDING_KERNEL;
    }
}

void hrr_host_cancel(struct hrr_host *host, const struct hrr_capture_call *call)
{
    for (int kind = 0; kind < HRR_PENDING_KINDS; kind++)
        withdraw((struct withdrawal){host, kind, is_owned, call, NULL},
                 hrr_pending_first_owned(&host->pending[kind]));
}

static bool is_covered(const struct hrr_pending *item, const void *horizon)
{
    return !item->owner && hrr_horizon_covers(horizon, &item->ticket);
}

static void take_results(struct hrr_host *host, struct hrr_capture_call *call,
                         const struct hrr_transfers *reaches)
{
    struct hrr_shadow_context context = context_of(host, call);
    struct hrr_map done = {0};
    for (size_t i = 0; i < reaches->count; i++) {
        struct hrr_region *region = region_of(host, &reaches->items[i].host);
        if (region->users || hrr_map_find(&done, region->start))
            continue;
        if (!hrr_map_insert(&done, region->start))
            hrr_capture_out_of_memory();
        hrr_shadow_take_results(&context, region);
    }
    hrr_map_free(&done);
}

void hrr_host_finish(struct hrr_host *host, struct hrr_capture_call *call,
                     const struct hrr_horizon *horizon)
{
    struct hrr_transfers finished[HRR_PENDING_KINDS] = {0};
    host->timeline.oldest_open = host->timeline.last_ticket + 1;
    for (int kind = 0; kind < HRR_PENDING_KINDS; kind++) {
        const struct hrr_pending_list *list = &host->pending[kind];
        withdraw((struct withdrawal){host, kind, is_covered, horizon, &finished[kind]}, 0);
        for (size_t i = 0; i < list->count; i++)
            if (!list->items[i].owner && list->items[i].ticket.number < host->timeline.oldest_open)
                host->timeline.oldest_open = list->items[i].ticket.number;
    }
    struct hrr_transfer_context transfers = transfers_of(host, call);
    for (size_t i = 0; i < finished[HRR_PENDING_DOWNLOAD].count; i++)
        hrr_download_take(&transfers, &finished[HRR_PENDING_DOWNLOAD].items[i]);
    take_results(host, call, &finished[HRR_PENDING_REACH]);
    struct hrr_shadow_context context = context_of(host, call);
    if (context.lull && finished[HRR_PENDING_KERNEL].count)
        hrr_kept_take_results(&host->kept, &context);
    for (int kind = 0; kind < HRR_PENDING_KINDS; kind++)
        free(finished[kind].items);
}

void hrr_host_conclude(struct hrr_host *host, const struct hrr_region *region)
{
    struct hrr_shadow_context context = context_of(host, NULL);
    hrr_kept_conclude(&context, region);
}

void hrr_host_conclude_all(struct hrr_host *host)
{
    for (size_t i = 0; i < host->kept.starts.count; i++)
        hrr_host_conclude(host, hrr_regions_host(&host->regions, host->kept.starts.items[i]));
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
        if (region->shadow)
            hrr_kept_forget(&host->kept, region);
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
    /* One that a failed release hands back may have a shadow. */
    if (hrr_regions_add(&host->regions, region) && region->shadow)
        hrr_kept_remember(&host->kept, region);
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
