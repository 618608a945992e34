#include "archive/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t hrr_check(const void *data, size_t size, uint32_t seed)
{
    return (uint32_t)XXH3_64bits_withSeed(data, size, seed);
}

uint32_t hrr_journal_seed(uint64_t process_id, const char *name)
{
    return hrr_check(name, strlen(name), (uint32_t)process_id);
}

void hrr_seal(void *block, size_t size)
{
    uint32_t check = hrr_check(block, size - HRR_CHECK_SIZE, 0);

    memcpy((char *)block + size - HRR_CHECK_SIZE, &check, sizeof check);
}

bool hrr_is_sealed(const void *block, size_t size)
{
    uint32_t check = hrr_check(block, size - HRR_CHECK_SIZE, 0);

    return memcmp((const char *)block + size - HRR_CHECK_SIZE, &check, sizeof check) == 0;
}

struct hrr_lane_name hrr_lane_name(uint32_t lane)
{
    struct hrr_lane_name name;

    snprintf(name.text, sizeof name.text, HRR_LANE_PREFIX "%" PRIu32, lane);
    return name;
}

bool hrr_format_header_check(const struct hrr_format_header *header, size_t size, const char *magic,
                             const char *path, struct hrr_error *error)
{
    if (memcmp(header->magic, magic, size < HRR_MAGIC_SIZE ? size : HRR_MAGIC_SIZE) != 0)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "%s is not an hrr archive: it has no signature at offset 0; name what "
                        "hrr-record or hrr-archive pack made",
                        path);
    if (size < sizeof *header)
        return hrr_fail(error, HRR_ERROR_INVALID, "%s is cut off at offset %zu", path, size);
    /* Before the check, which a newer format may compute in another way. */
    if (header->version > HRR_FORMAT_VERSION)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                        "%s has format version %" PRIu32
                        ", and this hrr reads up to version %d; use a newer hrr",
                        path, header->version, HRR_FORMAT_VERSION);
    if (header->version == 0 || !hrr_is_sealed(header, sizeof *header))
        return hrr_fail(error, HRR_ERROR_INVALID, "%s is damaged at offset 0: wrong checksum",
                        path);
    return true;
}

bool hrr_status_is_intact(const struct hrr_status *status)
{
    return memcmp(status->magic, HRR_MAGIC_STATUS, HRR_MAGIC_SIZE) == 0 &&
           hrr_is_sealed(status, sizeof *status) &&
           memchr(status->stop_reason, '\0', sizeof status->stop_reason);
}

void hrr_status_set_stopped(struct hrr_status *status, const char *reason)
{
    if (status->flags & HRR_STATUS_STOPPED)
        return;
    status->flags |= HRR_STATUS_STOPPED;
    memset(status->stop_reason, 0, sizeof status->stop_reason);
    memcpy(status->stop_reason, reason, strnlen(reason, sizeof status->stop_reason - 1));
}
