#include "archive/write/ledger.h"

#include "archive/disk.h"
#include "archive/format.h"
#include "common/escape.h"
#include "common/file.h"
#include "common/number.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The ledger holds the claimed bytes, then pairs of strings: a function and a reason. */
enum {
    PAIRS_OFFSET = sizeof(uint64_t),
    SPARE_SHARE = 64,
};

struct pair {
    const char *api;
    const char *reason;
};

static bool fail_ledger(struct hrr_error *error)
{
    return hrr_fail_errno(error, "cannot write the archive's " HRR_FILE_LEDGER);
}

int hrr_ledger_open(int folder, struct hrr_error *error)
{
    int ledger = hrr_disk_open(folder, HRR_FILE_LEDGER, O_RDWR | O_CREAT);

    if (ledger >= 0 && (hrr_disk_lock(ledger, true) || hrr_disk_lacks_locks(errno)))
        return ledger;
    fail_ledger(error);
    hrr_disk_close(ledger);
    return -1;
}

void hrr_ledger_close(int ledger)
{
    /* Closing is not enough if another thread has forked meanwhile. */
    hrr_disk_unlock(ledger);
    hrr_disk_close(ledger);
}

/* Reads the pair at `*offset` and moves past it. A torn one ends the list. */
static bool next_pair(const struct hrr_buffer *pairs, size_t *offset, struct pair *pair)
{
    const char *strings[2];
    size_t at = *offset;

    for (size_t i = 0; i < 2; i++) {
        if (at == pairs->size || !memchr(pairs->data + at, '\0', pairs->size - at))
            return false;
        strings[i] = (const char *)pairs->data + at;
        at += strlen(strings[i]) + 1;
    }
    *pair = (struct pair){.api = strings[0], .reason = strings[1]};
    *offset = at;
    return true;
}

static void append_reasons(struct hrr_buffer *json, const struct hrr_buffer *pairs, const char *api)
{
    const char *separator = "";
    struct pair pair;

    for (size_t offset = 0; next_pair(pairs, &offset, &pair);) {
        if (strcmp(pair.api, api) != 0)
            continue;
        hrr_buffer_append_text(json, separator);
        hrr_buffer_append_json_string(json, pair.reason, strlen(pair.reason));
        separator = ", ";
    }
}

static bool is_first_of_its_api(const struct hrr_buffer *pairs, const char *api)
{
    struct pair pair;

    for (size_t offset = 0; next_pair(pairs, &offset, &pair);) {
        if (strcmp(pair.api, api) == 0)
            return pair.api == api;
    }
    return false;
}

static bool write_manifest(int folder, const struct hrr_buffer *pairs, struct hrr_error *error)
{
    struct hrr_buffer json = {0};
    const char *separator = "\n    ";
    struct pair pair;
    bool ok;

    hrr_buffer_printf(&json, "{\n  \"format\": \"hrr\",\n  \"format_version\": %d,\n",
                      HRR_FORMAT_VERSION);
    hrr_buffer_append_text(&json, "  \"unreplayable_apis\": {");
    for (size_t offset = 0; next_pair(pairs, &offset, &pair);) {
        if (!is_first_of_its_api(pairs, pair.api))
            continue;
        hrr_buffer_append_text(&json, separator);
        hrr_buffer_append_json_string(&json, pair.api, strlen(pair.api));
        hrr_buffer_append_text(&json, ": [");
        append_reasons(&json, pairs, pair.api);
        hrr_buffer_append_text(&json, "]");
        separator = ",\n    ";
    }
    hrr_buffer_append_text(&json, pairs->size ? "\n  }\n}\n" : "}\n}\n");
    ok = json.failed ? hrr_fail_memory(error)
                     : hrr_file_replace_at(folder, HRR_FILE_MANIFEST, json.data, json.size,
                                           S_IRUSR | S_IWUSR, error);
    hrr_buffer_free(&json);
    return ok;
}

bool hrr_ledger_reset(int folder, int ledger, struct hrr_error *error)
{
    const struct hrr_buffer no_pairs = {0};
    const uint64_t claimed = 0;

    if (ftruncate(ledger, 0) != 0 || !hrr_disk_write(ledger, &claimed, sizeof claimed, 0))
        return fail_ledger(error);
    return write_manifest(folder, &no_pairs, error);
}

static bool claim(int ledger, uint64_t max_size, uint64_t needed, uint64_t *spare,
                  struct hrr_error *error)
{
    uint64_t claimed = 0;
    uint64_t share;

    if (hrr_disk_read(ledger, &claimed, sizeof claimed, 0) < 0)
        return fail_ledger(error);
    if (claimed > max_size || needed > max_size - claimed)
        return hrr_fail(error, HRR_ERROR_LIMIT, "the archive reached its size limit of %s",
                        hrr_size_format(max_size).text);
    share = (max_size - claimed - needed) / SPARE_SHARE;
    if (*spare > share)
        *spare = share;
    claimed += needed + *spare;
    return hrr_disk_write(ledger, &claimed, sizeof claimed, 0) || fail_ledger(error);
}

bool hrr_ledger_claim(int folder, uint64_t max_size, uint64_t needed, uint64_t *spare,
                      struct hrr_error *error)
{
    int ledger = hrr_ledger_open(folder, error);
    bool ok;

    if (ledger < 0)
        return false;
    ok = claim(ledger, max_size, needed, spare, error);
    hrr_ledger_close(ledger);
    return ok;
}

static bool read_pairs(int ledger, struct hrr_buffer *pairs, struct hrr_error *error)
{
    struct stat status;
    size_t size;

    if (fstat(ledger, &status) != 0)
        return fail_ledger(error);
    if (status.st_size <= PAIRS_OFFSET)
        return true;
    size = (size_t)status.st_size - PAIRS_OFFSET;
    if (!hrr_buffer_extend(pairs, size))
        return hrr_fail_memory(error);
    return hrr_disk_read(ledger, pairs->data, size, PAIRS_OFFSET) == (ssize_t)size ||
           fail_ledger(error);
}

static bool add_pair(int folder, int ledger, struct hrr_buffer *pairs, struct pair added,
                     struct hrr_error *error)
{
    struct pair pair;
    size_t end = 0;

    while (next_pair(pairs, &end, &pair)) {
        if (strcmp(pair.api, added.api) == 0 && strcmp(pair.reason, added.reason) == 0)
            return true;
    }
    pairs->size = end;
    hrr_buffer_append(pairs, added.api, strlen(added.api) + 1);
    if (!hrr_buffer_append(pairs, added.reason, strlen(added.reason) + 1))
        return hrr_fail_memory(error);
    if (!hrr_disk_write(ledger, pairs->data + end, pairs->size - end, PAIRS_OFFSET + end))
        return fail_ledger(error);
    return write_manifest(folder, pairs, error);
}

bool hrr_ledger_add_unreplayable(int folder, const char *api, const char *reason,
                                 struct hrr_error *error)
{
    struct hrr_buffer pairs = {0};
    int ledger = hrr_ledger_open(folder, error);
    bool ok;

    if (ledger < 0)
        return false;
    ok = read_pairs(ledger, &pairs, error) &&
         add_pair(folder, ledger, &pairs, (struct pair){.api = api, .reason = reason}, error);
    hrr_ledger_close(ledger);
    hrr_buffer_free(&pairs);
    return ok;
}
