/*
 * Stands in front of comgr, the compiler that HIP loads, and keeps what it makes. Before HIP 7
 * every process compiles the runtime's own kernels, which takes most of a short test. The real
 * comgr still does each piece of work once.
 */
#include "common/buffer.h"
#include "common/file.h"
#include "common/hash.h"

#include <amd_comgr.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Larger results are headers and libraries that comgr only hands out. */
    LARGEST_RESULT = 2 << 20,
    /* Above those of every release. */
    KIND_LIMIT = 0x20,
};

/* A set of data is kept as a series of these, each followed by its name, a NUL and its bytes. */
struct item {
    size_t kind;
    size_t name_size;
    size_t size;
};

static bool add_item(struct hrr_buffer *out, amd_comgr_data_t data, size_t kind)
{
    struct item item = {.kind = kind};
    char *bytes;
    bool ok;

    if (amd_comgr_get_data_name(data, &item.name_size, NULL) ||
        amd_comgr_get_data(data, &item.size, NULL))
        return false;
    /* Such as a log with nothing in it, which cannot be made again. */
    if (item.size == 0)
        return true;
    bytes = malloc(item.name_size + item.size);
    ok = bytes && !amd_comgr_get_data_name(data, &item.name_size, bytes) &&
         !amd_comgr_get_data(data, &item.size, bytes + item.name_size) &&
         hrr_buffer_append(out, &item, sizeof item) &&
         hrr_buffer_append(out, bytes, item.name_size + item.size);
    free(bytes);
    return ok;
}

static bool add_set(struct hrr_buffer *out, amd_comgr_data_set_t set)
{
    bool ok = true;

    for (amd_comgr_data_kind_t kind = AMD_COMGR_DATA_KIND_SOURCE; (int)kind < KIND_LIMIT; kind++) {
        size_t count = 0;

        amd_comgr_action_data_count(set, kind, &count);
        for (size_t i = 0; ok && i < count; i++) {
            amd_comgr_data_t data;

            if (amd_comgr_action_data_get_data(set, kind, i, &data))
                return false;
            ok = add_item(out, data, kind);
            amd_comgr_release_data(data);
        }
    }
    return ok;
}

static bool fill_set(amd_comgr_data_set_t set, const struct hrr_buffer *kept)
{
    bool ok = true;

    for (size_t offset = 0; ok && offset < kept->size;) {
        const char *name = (const char *)kept->data + offset + sizeof(struct item);
        amd_comgr_data_t data;
        struct item item;

        memcpy(&item, kept->data + offset, sizeof item);
        if (amd_comgr_create_data((amd_comgr_data_kind_t)item.kind, &data))
            return false;
        ok = !amd_comgr_set_data_name(data, name) &&
             !amd_comgr_set_data(data, item.size, name + item.name_size) &&
             !amd_comgr_data_set_add(set, data);
        amd_comgr_release_data(data);
        offset += sizeof item + item.name_size + item.size;
    }
    return ok;
}

/* False for what must not be kept: HIP's own language may include files that are not among the
 * inputs. */
static bool add_settings(struct hrr_buffer *out, amd_comgr_action_info_t info)
{
    amd_comgr_language_t language;
    char text[4096];
    size_t size = sizeof text, count = 0;

    if (amd_comgr_action_info_get_language(info, &language) ||
        language > AMD_COMGR_LANGUAGE_OPENCL_2_0 ||
        amd_comgr_action_info_get_isa_name(info, &size, NULL) || size > sizeof text ||
        amd_comgr_action_info_get_isa_name(info, &size, text) ||
        amd_comgr_action_info_get_option_list_count(info, &count) ||
        !hrr_buffer_printf(out, "%d %.*s %zu", (int)language, (int)size, text, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (amd_comgr_action_info_get_option_list_item(info, i, &size, NULL) ||
            size > sizeof text ||
            amd_comgr_action_info_get_option_list_item(info, i, &size, text) ||
            !hrr_buffer_append(out, text, size))
            return false;
    }
    return true;
}

/* Results lie beside the name by which this library was loaded. */
static bool find_path(char *path, amd_comgr_action_kind_t kind, amd_comgr_action_info_t info,
                      amd_comgr_data_set_t input)
{
    struct hrr_buffer key = {0};
    Dl_info self;
    bool ok = dladdr((void *)find_path, &self) && add_settings(&key, info) &&
              add_set(&key, input) &&
              snprintf(path, PATH_MAX, "%s-%d-%s", self.dli_fname, (int)kind,
                       hrr_hash_format(hrr_hash_bytes(key.data, key.size)).text) < PATH_MAX;

    hrr_buffer_free(&key);
    return ok;
}

/* Under another name first, since other tests run at the same time. */
static void keep(const char *path, const struct hrr_buffer *result)
{
    char unfinished[PATH_MAX + 16];
    FILE *file;
    bool written;

    snprintf(unfinished, sizeof unfinished, "%s.%d", path, gettid());
    file = fopen(unfinished, "wxe");
    if (!file)
        return;
    written = fwrite(result->data, 1, result->size, file) == result->size;
    if (fclose(file) != 0 || !written || rename(unfinished, path) != 0)
        unlink(unfinished);
}

__attribute__((visibility("default"))) amd_comgr_status_t
amd_comgr_do_action(amd_comgr_action_kind_t kind, amd_comgr_action_info_t info,
                    amd_comgr_data_set_t input, amd_comgr_data_set_t result)
{
    __typeof__(amd_comgr_do_action) *real =
        dlsym(dlopen("libreal-comgr.so", RTLD_LAZY), "amd_comgr_do_action");
    struct hrr_buffer kept = {0};
    amd_comgr_status_t status;
    char path[PATH_MAX];

    if (!find_path(path, kind, info, input))
        return real(kind, info, input, result);
    if (hrr_file_read(path, LARGEST_RESULT, &kept, NULL)) {
        status = fill_set(result, &kept) ? AMD_COMGR_STATUS_SUCCESS : AMD_COMGR_STATUS_ERROR;
    } else {
        status = real(kind, info, input, result);
        hrr_buffer_clear(&kept);
        if (status == AMD_COMGR_STATUS_SUCCESS && add_set(&kept, result) && kept.size > 0 &&
            kept.size <= LARGEST_RESULT)
            keep(path, &kept);
    }
    hrr_buffer_free(&kept);
    return status;
}
