/*
 * The reader and the tools. Checksums would turn away nearly every change, so the input is one
 * process's bare files, each after a 16-bit length, and is made into a pack whose checksums are
 * right. What follows the last file is laid over that pack's index.
 */
#include "archive/format.h"
#include "archive/tool/command.h"
#include "common/file.h"
#include "common/log.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum {
    FILES = 4, /* notes, payloads and two lanes */
    LARGEST_FILE = UINT16_MAX,
};

static void add_file(struct hrr_buffer *pack, struct hrr_buffer *index, const void *data,
                     uint64_t size)
{
    static uint8_t stored[ZSTD_COMPRESSBOUND(LARGEST_FILE)];
    uint32_t block[2];

    hrr_buffer_append(index, &size, sizeof size);
    if (size == 0)
        return;
    block[0] = (uint32_t)ZSTD_compress(stored, sizeof stored, data, size, -5);
    block[1] = hrr_check(stored, block[0], 0);
    hrr_buffer_append(index, block, sizeof block);
    hrr_buffer_append(pack, stored, block[0]);
}

static void make_pack(struct hrr_buffer *pack, const uint8_t *data, size_t size)
{
    struct hrr_format_header header = {.magic = HRR_MAGIC_PACK, .version = HRR_FORMAT_VERSION};
    struct hrr_status_file state = {.status = {.magic = HRR_MAGIC_STATUS, .lane_count = FILES - 2}};
    const uint32_t file_count = 1 + FILES;
    struct hrr_pack_trailer trailer;
    struct hrr_buffer index = {0};

    hrr_seal(&header, sizeof header);
    hrr_seal(&state.status, sizeof state.status);
    hrr_seal(&state.ending, sizeof state.ending);
    hrr_buffer_append(pack, &header, sizeof header);
    hrr_buffer_append(&index, &file_count, sizeof file_count);
    add_file(pack, &index, &state, HRR_STATUS_FILE_SIZE);
    for (int file = 0; file < FILES; file++) {
        uint16_t length = 0;

        if (size >= sizeof length) {
            memcpy(&length, data, sizeof length);
            data += sizeof length;
            size -= sizeof length;
        }
        length = length < size ? length : (uint16_t)size;
        add_file(pack, &index, data, length);
        data += length;
        size -= length;
    }
    for (size_t i = 0; i < size && i < index.size; i++)
        index.data[i] ^= data[i];
    trailer = (struct hrr_pack_trailer){index.size, hrr_check(index.data, index.size, 0), 0};
    hrr_seal(&trailer, sizeof trailer);
    hrr_buffer_append(pack, index.data, index.size);
    hrr_buffer_append(pack, &trailer, sizeof trailer);
    hrr_buffer_free(&index);
}

static void run_tools(const char *path, size_t size)
{
    static const char *any[] = {"*"};
    struct hrr_request request = {
        .path = path,
        .other_path = path,
        .json = size & 1,
        .payloads = size & 1,
        .kernels = {any, size % 8 == 0},
        .salvage = true,
        .verify = true,
        .nodes = true,
        .pid = HRR_ANY,
        .thread = HRR_ANY,
        .last_index = HRR_ANY,
    };
    struct hrr_error error;

    hrr_run_dump(&request, &error);
    if (size % 3 == 0)
        hrr_run_info(&request, &error);
    else if (size % 3 == 1)
        hrr_run_timeline(&request, &error);
    else
        REQUIRE(hrr_run_diff(&request, &error) != 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("pack", 0);
    struct hrr_buffer pack = {0};
    static bool silenced;
    char path[64];

    if (!silenced) {
        hrr_log_set_level(HRR_LOG_OFF);
        silenced = freopen("/dev/null", "w", stdout);
    }
    make_pack(&pack, data, size);
    REQUIRE(hrr_write_all(descriptor, pack.data, pack.size));
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    run_tools(path, size);
    close(descriptor);
    hrr_buffer_free(&pack);
    return 0;
}
