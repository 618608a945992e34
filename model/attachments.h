/* The data that travels beside a call (docs/notes.md), as its writers and readers see it. */
#pragma once

#include "archive/encoder.h"
#include "common/hash.h"
#include "model/api/box.h"

enum hrr_attachment_kind {
    HRR_ATTACHED_UNKNOWN, /* from a later hrr */
    HRR_ATTACHED_UPLOAD,
    HRR_ATTACHED_UPLOAD_CHANGED,
    HRR_ATTACHED_DOWNLOAD,
    HRR_ATTACHED_DOWNLOAD_DUE,
    HRR_ATTACHED_DEFERRED,
    HRR_ATTACHED_WAITED,
    HRR_ATTACHED_STILL_CAPTURING,
    HRR_ATTACHED_HOST_REACH,
    HRR_ATTACHED_HOST_EXPOSED,
    HRR_ATTACHED_HOST_LAUNCH,
    HRR_ATTACHED_HOST_CHANGE,
    HRR_ATTACHED_HOST_CHECK,
    HRR_ATTACHED_CALLBACK,
    HRR_ATTACHED_MANAGED_VARIABLE,
    HRR_ATTACHED_ALLOCATED,
    HRR_ATTACHED_TOKEN,
    HRR_ATTACHED_KINDS,
};

/* What a kind of attachment does not have is 0. */
struct hrr_attachment {
    enum hrr_attachment_kind kind;
    struct hrr_box box;      /* the memory that it is about. It may have only a `start` */
    struct hrr_payload data; /* the bytes of the box's rows */
    uint64_t number;         /* of a launch, a callback or a device. For a change: see "since" */
    uint64_t variable;
    struct hrr_box source; /* of a download. With a `variable`, it counts from that one's start */
    uint64_t stream;
    uint64_t pitch, alias, flags;
    bool in_graph;
    bool is_busy; /* of a change: work that was given the memory may have been running */
    bool has_device, has_fill;
    int device;
    uint8_t fill;
    struct hrr_hash token;
};

const char *hrr_attachment_name(enum hrr_attachment_kind kind);

/* The same, but a change is named by its moment, for those who read the archive. */
const char *hrr_attachment_name_at(const struct hrr_attachment *attachment, bool on_return);

enum hrr_attachment_kind hrr_attachment_kind(const struct hrr_value *value);

/* Puts its one value. */
void hrr_attachment_write(struct hrr_encoder *encoder, const struct hrr_attachment *attachment);

/* False if it is malformed. */
bool hrr_attachment_read(const struct hrr_value *value, struct hrr_attachment *attachment);

/* The next of a kind among a call's `before` or `after`, or the first for NULL. */
const struct hrr_value *hrr_attachments_next(const struct hrr_value *attachments,
                                             enum hrr_attachment_kind kind,
                                             const struct hrr_value *previous);

static inline bool hrr_attachments_have(const struct hrr_value *attachments,
                                        enum hrr_attachment_kind kind)
{
    return hrr_attachments_next(attachments, kind, NULL) != NULL;
}

/* Reads the first of a kind. False, and zeros, if there is none or it is malformed. */
bool hrr_attachments_find(const struct hrr_value *attachments, enum hrr_attachment_kind kind,
                          struct hrr_attachment *attachment);

/* Whether a return shows that its call waited. Sets `device` if it says for which. */
bool hrr_attachments_show_wait(const struct hrr_value *after, int *device);
