/* Attaches the bytes of copies, but for those that a download is still on its way to. */
#pragma once

#include "runtime/memory/pending.h"

struct hrr_transfer_context {
    struct hrr_capture_call *call;
    struct hrr_regions *regions;
    struct hrr_pending_list *uploads;
    const struct hrr_pending_list *downloads;
};

/*
 * Attaches an upload, unless its source has a shadow, whose changes say as much. One that is
 * `lasting` is listed as the call's pending work.
 */
void hrr_upload_take(const struct hrr_transfer_context *context, const struct hrr_transfer *upload,
                     bool lasting);

/* Attaches a pending upload again, as uncertain, if its source has changed. */
void hrr_upload_watch(const struct hrr_transfer_context *context, struct hrr_pending *upload);

/* For a download that has finished, and is no longer pending. */
void hrr_download_take(const struct hrr_transfer_context *context,
                       const struct hrr_transfer *download);
