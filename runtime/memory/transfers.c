#include "runtime/memory/transfers.h"

#include "archive/writer.h"
#include "runtime/memory/boxes.h"
#include "runtime/memory/sieve.h"
#include "runtime/session.h"

#include <stdlib.h>

/* The host region that holds all of a box, or NULL. */
static struct hrr_region *region_of(const struct hrr_transfer_state *state,
                                    const struct hrr_box *box)
{
    struct hrr_region *region = hrr_regions_host(&state->shadows->regions, box->start);
    return region && hrr_allocation_contains(&region->memory, box->start, hrr_box_extent(box))
               ? region
               : NULL;
}

static bool can_read(const struct hrr_region *region, const struct hrr_box *box)
{
    return (region && !region->doubtful) || hrr_box_is_readable(box);
}

static void cover(struct hrr_transfer_state *state, const struct hrr_box *box, bool adds)
{
    for (uint64_t offset = 0; offset < hrr_box_size(box); offset += box->width)
        if (!(adds ? hrr_coverage_add : hrr_coverage_remove)(
                &state->shadows->downloads, hrr_box_address(box, offset), box->width))
            hrr_capture_out_of_memory();
}

static bool meets_download(const struct hrr_transfer_state *state, const struct hrr_box *box)
{
    const struct hrr_range_map *pieces = &state->shadows->downloads.pieces;
    if (!hrr_range_map_overlap(pieces, box->start, hrr_box_extent(box)))
        return false;
    for (uint64_t offset = 0; offset < hrr_box_size(box); offset += box->width)
        if (hrr_range_map_overlap(pieces, hrr_box_address(box, offset), box->width))
            return true;
    return false;
}

/*
 * Steps through the parts of a box that no download is on its way to: the whole box if it can, and
 * else pieces of rows. Start with `*position` at 0.
 */
static bool next_part(const struct hrr_transfer_state *state, const struct hrr_box *box,
                      uint64_t *position, struct hrr_box *part)
{
    uint64_t size = hrr_box_size(box);
    if (*position == 0 && !meets_download(state, box)) {
        *part = *box;
        *position = size;
        return true;
    }
    while (*position < size) {
        uint64_t from = hrr_box_address(box, *position);
        uint64_t end = from + box->width - *position % box->width;
        uint64_t start = from;
        uint64_t width = hrr_coverage_next_gap(&state->shadows->downloads, &start, end);
        *position += (width ? start + width : end) - from;
        *part = hrr_box_linear(start, width);
        if (width)
            return true;
    }
    return false;
}

static struct hrr_pending_transfer *add_pending(struct hrr_transfer_state *state,
                                                struct hrr_new_transfers *list,
                                                const struct hrr_transfer *transfer)
{
    const struct hrr_region *region = region_of(state, &transfer->host);
    struct hrr_pending_transfer *pending = malloc(sizeof *pending);
    if (!pending) {
        hrr_capture_out_of_memory();
        return NULL;
    }
    *pending =
        (struct hrr_pending_transfer){.transfer = *transfer, .region = region ? region->serial : 0};
    *(list->last ? &list->last->next : &list->first) = &pending->item;
    list->last = &pending->item;
    state->count++;
    return pending;
}

void hrr_upload_begin(struct hrr_transfer_state *state, struct hrr_capture_call *call,
                      const struct hrr_transfer *upload, bool lasting,
                      struct hrr_new_transfers *list)
{
    const struct hrr_box *box = &upload->host;
    struct hrr_region *region = hrr_regions_host(&state->shadows->regions, box->start);
    if (region && region->shadow) {
        hrr_shadows_take_part(state->shadows, call, region, box->start, hrr_box_extent(box));
        return;
    }
    if (!can_read(region_of(state, box), box))
        return;
    struct hrr_attachment part = {.kind = HRR_ATTACHED_UPLOAD};
    for (uint64_t position = 0; next_part(state, box, &position, &part.box);) {
        hrr_attach_box(call, &part, hrr_memory_at(part.box.start));
        hrr_regions_expose_from(&state->shadows->regions, &part.box, state->shadows->launches);
        struct hrr_pending_transfer *pending =
            lasting && !upload->pageable
                ? add_pending(state, list, &(struct hrr_transfer){.host = part.box})
                : NULL;
        if (pending)
            pending->hash = (struct hrr_hash){part.data.hash_low, part.data.hash_high};
    }
}

void hrr_download_begin(struct hrr_transfer_state *state, struct hrr_capture_call *call,
                        const struct hrr_transfer *download, bool lasting,
                        struct hrr_new_transfers *list)
{
    if (!download->is_partial && add_pending(state, list, download))
        cover(state, &download->host, true);
    if (lasting || download->is_partial)
        hrr_attach(call,
                   &(struct hrr_attachment){HRR_ATTACHED_DOWNLOAD_DUE, .box = download->host});
}

static void end_pending(struct hrr_transfer_state *state, struct hrr_pending_transfer *pending)
{
    if (pending->transfer.to_host)
        cover(state, &pending->transfer.host, false);
    state->count--;
}

void hrr_transfers_queue(struct hrr_transfer_state *state, struct hrr_new_transfers *list,
                         const struct hrr_operation *operation)
{
    while (list->first) {
        struct hrr_pending_transfer *pending = (struct hrr_pending_transfer *)list->first;
        list->first = pending->item.next;
        pending->item.ticket = operation->order.ticket;
        pending->stream = operation->stream;
        if (pending->item.ticket.queue && hrr_backlog_add(&state->backlog, &pending->item))
            continue;
        if (pending->item.ticket.queue)
            hrr_capture_out_of_memory();
        end_pending(state, pending);
        free(pending);
    }
}

/* If the source has changed, the copy may have read either form of it. */
static void finish_upload(struct hrr_transfer_state *state, struct hrr_capture_call *call,
                          const struct hrr_pending_transfer *upload)
{
    struct hrr_attachment changed = {HRR_ATTACHED_UPLOAD_CHANGED, .box = upload->transfer.host,
                                     .stream = upload->stream};
    if (meets_download(state, &changed.box) ||
        hrr_hash_equal(hrr_box_hash(&changed.box), upload->hash))
        return;
    hrr_attach_box(call, &changed, hrr_memory_at(changed.box.start));
    if (!state->has_noted_change)
        hrr_writer_note(hrr_capture_writer(), hrr_attachment_name(changed.kind),
                        &(struct hrr_encoder){0});
    state->has_noted_change = true;
}

struct hrr_attachment hrr_download_describe(const struct hrr_transfer *download,
                                            const struct hrr_box *part)
{
    struct hrr_attachment attachment = {HRR_ATTACHED_DOWNLOAD, .box = *part};
    const struct hrr_box *source = &download->source;
    if (source->width == 0)
        return attachment;
    attachment.variable = download->source_variable;
    if (hrr_box_size(part) == hrr_box_size(source))
        attachment.source = *source;
    else
        attachment.source.start =
            hrr_box_address(source, hrr_box_offset(&download->host, part->start));
    return attachment;
}

static void finish_download(const struct hrr_transfer_state *state, struct hrr_capture_call *call,
                            const struct hrr_transfer *download, struct hrr_region *region)
{
    struct hrr_box part;
    for (uint64_t position = 0; next_part(state, &download->host, &position, &part);) {
        struct hrr_attachment attachment = hrr_download_describe(download, &part);
        uint8_t *bytes = hrr_memory_at(part.start);
        if (region && region->shadow) {
            bytes = region->shadow + (part.start - region->memory.start);
            for (uint64_t offset = 0; offset < hrr_box_size(&part); offset += part.width) {
                uint64_t row = hrr_box_address(&part, offset);
                memcpy(bytes + (row - part.start), hrr_memory_at(row), part.width);
                hrr_sieve_forget(region, row, part.width);
            }
        }
        hrr_attach_box(call, &attachment, bytes);
    }
}

void hrr_transfers_finish(struct hrr_transfer_state *state, struct hrr_capture_call *call,
                          const struct hrr_streams *streams)
{
    struct hrr_pending_transfer *pending;
    while ((pending = hrr_backlog_take(&state->backlog, streams))) {
        const struct hrr_transfer *transfer = &pending->transfer;
        struct hrr_region *region = region_of(state, &transfer->host);
        bool is_there = call &&
                        (!pending->region || (region && region->serial == pending->region)) &&
                        can_read(region, &transfer->host);
        end_pending(state, pending);
        if (is_there && transfer->to_host)
            finish_download(state, call, transfer, region);
        else if (is_there && !(region && region->shadow))
            finish_upload(state, call, pending);
        free(pending);
    }
}
