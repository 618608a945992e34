#include "archive/read/process.h"
#include "common/hash.h"

#include <inttypes.h>
#include <stdlib.h>

static bool check_range(const struct hrr_process *process, const struct hrr_payload *payload,
                        struct hrr_error *error)
{
    const struct hrr_source *source = &process->payloads;

    if (payload->size <= source->size && payload->offset <= source->size - payload->size)
        return true;
    return hrr_source_fail(source, source->size, HRR_ERROR_INVALID, error,
                           "it ends before a payload of %" PRIu64 " bytes does", payload->size);
}

static bool has_hash(const struct hrr_payload *payload, struct hrr_hash hash)
{
    return hash.low == payload->hash_low && hash.high == payload->hash_high;
}

static bool fail_hash(const struct hrr_process *process, const struct hrr_payload *payload,
                      struct hrr_error *error)
{
    return hrr_source_fail(&process->payloads, payload->offset, HRR_ERROR_INVALID, error,
                           "a payload of %" PRIu64 " bytes does not match its hash", payload->size);
}

bool hrr_payload_matches(const struct hrr_payload *payload, const void *data, size_t size)
{
    return size == payload->size && has_hash(payload, hrr_hash_bytes(data, size));
}

bool hrr_payload_read(const struct hrr_process *process, const struct hrr_payload *payload,
                      void *buffer, struct hrr_error *error)
{
    return check_range(process, payload, error) &&
           hrr_source_read(&process->payloads, payload->offset, buffer, payload->size, error) &&
           (hrr_payload_matches(payload, buffer, payload->size) ||
            fail_hash(process, payload, error));
}

void *hrr_payload_load(const struct hrr_process *process, const struct hrr_payload *payload,
                       struct hrr_error *error)
{
    void *buffer;

    if (!check_range(process, payload, error))
        return NULL;
    buffer = malloc(payload->size + 1);
    if (buffer ? hrr_payload_read(process, payload, buffer, error) : hrr_fail_memory(error))
        return buffer;
    free(buffer);
    return NULL;
}

bool hrr_payload_stream(const struct hrr_process *process, const struct hrr_payload *payload,
                        hrr_payload_sink *sink, void *context, struct hrr_error *error)
{
    struct hrr_hasher hasher;
    uint8_t *piece;
    bool ok = true;

    if (!check_range(process, payload, error))
        return false;
    piece = malloc(payload->size < HRR_PAYLOAD_PIECE ? payload->size + 1 : HRR_PAYLOAD_PIECE);
    if (!piece)
        return hrr_fail_memory(error);
    hrr_hasher_start(&hasher);
    for (uint64_t done = 0; ok && done < payload->size; done += HRR_PAYLOAD_PIECE) {
        uint64_t left = payload->size - done;
        size_t size = left < HRR_PAYLOAD_PIECE ? left : HRR_PAYLOAD_PIECE;

        ok = hrr_source_read(&process->payloads, payload->offset + done, piece, size, error);
        if (!ok)
            break;
        hrr_hasher_add(&hasher, piece, size);
        /* The last piece is held back if the whole is wrong. Most payloads have only that one. */
        ok = (size < left || has_hash(payload, hrr_hasher_finish(&hasher)) ||
              fail_hash(process, payload, error)) &&
             sink(piece, size, done, context, error);
    }
    free(piece);
    return ok && (payload->size > 0 || hrr_payload_matches(payload, "", 0) ||
                  fail_hash(process, payload, error));
}
