#include "runtime/memory/transfers.h"

#include "archive/encoder.h"
#include "runtime/memory/boxes.h"

static bool holds(const struct hrr_region *region, const struct hrr_box *box)
{
    return region && box->start - region->start < region->size &&
           hrr_box_extent(box) <= region->start + region->size - box->start;
}

static bool can_read(const struct hrr_transfer_context *context, const struct hrr_box *box)
{
    const struct hrr_region *region = hrr_regions_host(context->regions, box->start);
    return (holds(region, box) && !region->doubtful) || hrr_box_is_readable(box);
}

void hrr_upload_watch(const struct hrr_transfer_context *context, struct hrr_pending *upload)
{
    const struct hrr_box *box = &upload->transfer.host;
    const struct hrr_region *region = hrr_regions_host(context->regions, box->start);
    /* What changes under a kernel is uncertain already. */
    if ((region && region->users) || !can_read(context, box) ||
        hrr_pending_touches(context->downloads, box))
        return;
    if (hrr_hash_equal(hrr_box_hash(box), upload->hash))
        return;
    struct hrr_encoder *encoder = hrr_box_attach_open(
        context->call, "upload_uncertain", box, hrr_memory_at(box->start), true, &upload->hash);
    if (!encoder)
        return;
    hrr_put_handle(hrr_put_label(hrr_put_key(encoder, "stream"), "stream"), upload->stream);
    hrr_put_end(encoder);
}

/* Replay must not write a new upload's bytes under an earlier one that is still reading. */
static void watch_overlapped(const struct hrr_transfer_context *context,
                             const struct hrr_pending *upload)
{
    const struct hrr_box *box = &upload->transfer.host;
    struct hrr_pending_list *uploads = context->uploads;
    if (!hrr_pending_may_touch(uploads, box))
        return;
    for (size_t i = 0; i < uploads->count; i++) {
        struct hrr_pending *item = &uploads->items[i];
        const struct hrr_box *other = &item->transfer.host;
        if (!item->owner && other->start < box->start + hrr_box_extent(box) &&
            box->start < other->start + hrr_box_extent(other) &&
            !(other->start == box->start && hrr_hash_equal(item->hash, upload->hash)))
            hrr_upload_watch(context, item);
    }
}

void hrr_upload_take(const struct hrr_transfer_context *context, const struct hrr_transfer *upload,
                     bool lasting)
{
    const struct hrr_box *box = &upload->host;
    if (!can_read(context, box))
        return;
    const struct hrr_region *region = hrr_regions_host(context->regions, box->start);
    bool shadowed = region && region->shadow;
    if (shadowed && (!lasting || region->users))
        return;
    struct hrr_pending item = {.owner = context->call};
    struct hrr_box *part = &item.transfer.host;
    for (uint64_t position = 0; hrr_pending_next_quiet(context->downloads, box, &position, part);) {
        if (shadowed) {
            item.hash = hrr_box_hash(part);
        } else {
            item.hash =
                hrr_box_attach(context->call, "upload", part, hrr_memory_at(part->start), lasting);
            hrr_regions_expose_from(context->regions, part);
        }
        watch_overlapped(context, &item);
        if (lasting && !upload->pageable)
            hrr_pending_add(context->uploads, &item);
    }
}

static void put_source(struct hrr_encoder *encoder, const struct hrr_transfer *download,
                       const struct hrr_box *part)
{
    const struct hrr_box *source = &download->source;
    if (source->width == 0)
        return;
    uint64_t start = hrr_box_address(source, hrr_box_offset(&download->host, part->start));
    if (download->source_variable) {
        hrr_put_variable(hrr_put_key(encoder, "variable"), download->source_variable);
        hrr_put_unsigned(hrr_put_key(encoder, "source_offset"), start);
        return;
    }
    hrr_put_address(hrr_put_key(encoder, "source"), start);
    if (!hrr_box_is_linear(source) && hrr_box_size(part) == hrr_box_size(source)) {
        hrr_put_unsigned(hrr_put_key(encoder, "source_width"), source->width);
        hrr_put_unsigned(hrr_put_key(encoder, "source_rows"), source->rows);
        hrr_put_unsigned(hrr_put_key(encoder, "source_pitch"), source->pitch);
        hrr_put_unsigned(hrr_put_key(encoder, "source_slice_pitch"), source->slice_pitch);
    }
}

void hrr_download_take(const struct hrr_transfer_context *context,
                       const struct hrr_transfer *download)
{
    const struct hrr_region *region = hrr_regions_host(context->regions, download->host.start);
    bool shadowed = holds(region, &download->host) && region->shadow;
    /* A kernel may still be changing these bytes. They are checked with its results. */
    if ((shadowed && region->users) || !can_read(context, &download->host))
        return;
    struct hrr_box part;
    for (uint64_t position = 0;
         hrr_pending_next_quiet(context->downloads, &download->host, &position, &part);) {
        for (uint64_t offset = 0; shadowed && offset < hrr_box_size(&part); offset += part.width) {
            uint64_t row = hrr_box_address(&part, offset);
            memcpy(region->shadow + (row - region->start), hrr_memory_at(row), part.width);
        }
        const uint8_t *bytes =
            shadowed ? region->shadow + (part.start - region->start) : hrr_memory_at(part.start);
        struct hrr_hash hash;
        struct hrr_encoder *encoder =
            hrr_box_attach_open(context->call, "download", &part, bytes, !shadowed, &hash);
        if (!encoder)
            return;
        put_source(encoder, download, &part);
        hrr_put_end(encoder);
    }
}
