/* Attaches the bytes of copies, but for those that a download is still on its way to. */
#pragma once

#include "runtime/memory/host.h"

/* For a source that has no shadow. One that is `lasting` is listed as the call's pending work. */
void hrr_upload_take(struct hrr_host *host, struct hrr_capture_call *call,
                     const struct hrr_transfer *upload, bool lasting);

/* Attaches a pending upload again, as uncertain, if its source has changed. */
void hrr_upload_watch(struct hrr_host *host, struct hrr_capture_call *call,
                      struct hrr_pending *upload);

/* For a download that has finished, and is no longer pending. */
void hrr_download_take(struct hrr_host *host, struct hrr_capture_call *call,
                       const struct hrr_transfer *download);
