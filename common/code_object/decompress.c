#include "common/code_object/decompress.h"

#include "common/arithmetic.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    METHOD_ZLIB,
    METHOD_ZSTD
};

enum {
    STEP = 1 << 20,
    MAGIC_SIZE = 4,
    HASH_SIZE = 8,
    NEWEST_VERSION = 3,
};

struct header {
    uint16_t version;
    uint16_t method;
    uint64_t total_size; /* 0 in version 1, where only the stream knows its end */
    uint64_t plain_size;
    size_t size;
};

struct decoder {
    ZSTD_DCtx *zstd; /* or NULL, for zlib */
    z_stream zlib;
    bool finished;
};

static bool take_number(const struct hrr_span *span, struct header *header, void *number,
                        size_t size, struct hrr_error *error)
{
    header->size += size;
    return hrr_span_copy(span, header->size - size, number, size, "the compressed bundle's header",
                         error);
}

static bool read_header(const struct hrr_span *span, struct header *header, struct hrr_error *error)
{
    *header = (struct header){.size = MAGIC_SIZE};
    if (!take_number(span, header, &header->version, sizeof header->version, error) ||
        !take_number(span, header, &header->method, sizeof header->method, error))
        return false;
    if (header->version < 1 || header->version > NEWEST_VERSION || header->method > METHOD_ZSTD)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                        "it is a compressed bundle of version %u and method %u, which hrr lacks",
                        header->version, header->method);

    size_t width = header->version < 3 ? sizeof(uint32_t) : sizeof(uint64_t);
    if ((header->version > 1 && !take_number(span, header, &header->total_size, width, error)) ||
        !take_number(span, header, &header->plain_size, width, error))
        return false;
    header->size += HASH_SIZE;
    if (header->plain_size > HRR_IMAGE_LIMIT)
        return hrr_fail(error, HRR_ERROR_INVALID, "the compressed bundle declares over 8 GiB");
    return true;
}

/* Both buffers advance by what was used. Returns false if the stream is corrupt. */
static bool decode(struct decoder *decoder, ZSTD_inBuffer *input, ZSTD_outBuffer *output)
{
    if (decoder->zstd) {
        size_t hint = ZSTD_decompressStream(decoder->zstd, output, input);
        decoder->finished = hint == 0;
        return !ZSTD_isError(hint);
    }
    decoder->zlib.next_in = input->src;
    decoder->zlib.avail_in = (uInt)input->size;
    decoder->zlib.next_out = output->dst;
    decoder->zlib.avail_out = (uInt)output->size;
    int status = inflate(&decoder->zlib, Z_NO_FLUSH);
    input->pos = input->size - decoder->zlib.avail_in;
    output->pos = output->size - decoder->zlib.avail_out;
    decoder->finished = status == Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

/* Where the stream's end is unknown, its next page may be unreadable and not be needed. */
static size_t next_input_size(const struct hrr_span *span, size_t offset)
{
    size_t left = offset < span->size ? span->size - offset : 0;
    size_t step = span->unproven ? hrr_rest_of_page(span->data + offset) : STEP;

    return left < step ? left : step;
}

/* The output grows with what is really there, not with what the header declares. */
static bool decode_all(struct decoder *decoder, const struct hrr_span *span,
                       const struct header *header, struct hrr_buffer *plain,
                       struct hrr_error *error)
{
    size_t offset = header->size;

    while (!decoder->finished && plain->size <= header->plain_size) {
        size_t input_size = next_input_size(span, offset);
        if (!hrr_span_require(span, offset, input_size, "the compressed bundle", error))
            return false;
        if (!hrr_buffer_reserve(plain, STEP))
            return hrr_fail_memory(error);

        ZSTD_inBuffer input = {span->data + offset, input_size, 0};
        ZSTD_outBuffer output = {plain->data + plain->size, STEP, 0};
        if (!decode(decoder, &input, &output) || (input.pos == 0 && output.pos == 0))
            return hrr_fail(error, HRR_ERROR_INVALID,
                            "the compressed bundle is corrupt or cut off");
        offset += input.pos;
        plain->size += output.pos;
    }
    if (plain->size != header->plain_size)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "the compressed bundle does not hold the size that it declares");
    return true;
}

bool hrr_bundle_decompress(const struct hrr_span *span, struct hrr_buffer *plain,
                           struct hrr_error *error)
{
    struct hrr_span input = *span;
    struct decoder decoder = {0};
    struct header header;

    if (!read_header(span, &header, error))
        return false;
    if (header.version > 1) {
        if (!hrr_span_require(span, 0, header.total_size, "the compressed bundle", error))
            return false;
        input = (struct hrr_span){.data = span->data, .size = header.total_size};
    }

    if (header.method == METHOD_ZSTD)
        decoder.zstd = ZSTD_createDCtx();
    if (header.method == METHOD_ZSTD ? !decoder.zstd : inflateInit(&decoder.zlib) != Z_OK)
        return hrr_fail_memory(error);
    /* clang's window spans the whole bundle, which may be beyond zstd's default limit. */
    if (decoder.zstd)
        ZSTD_DCtx_setParameter(decoder.zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);

    bool decoded = decode_all(&decoder, &input, &header, plain, error);
    if (decoder.zstd)
        ZSTD_freeDCtx(decoder.zstd);
    else
        inflateEnd(&decoder.zlib);
    return decoded;
}
