/* Packing an archive with other bytes in place of some payloads. */
#pragma once

#include "common/hash.h"

#include <hrr/archive.h>

/* Only notes may refer to the payload, and each of them once. */
struct hrr_substitute {
    struct hrr_payload payload;
    uint8_t *bytes;       /* as many as it has, from malloc */
    struct hrr_hash hash; /* of those */
};

struct hrr_substitutes {
    struct hrr_substitute *items;
    size_t count;
    size_t capacity;
};

/* Adds to `substitutes`, which the packer frees. A live process is seen just as it is packed. */
typedef bool hrr_pack_editor(const struct hrr_process *process, struct hrr_substitutes *substitutes,
                             void *context, struct hrr_error *error);

/* hrr_archive_pack, with `edit` called for each process. It may be NULL. */
bool hrr_archive_pack_edited(const struct hrr_archive *archive, const char *path,
                             hrr_pack_editor *edit, void *context, struct hrr_error *error);
