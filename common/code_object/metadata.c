#include "common/code_object/metadata.h"

#include "common/arena.h"
#include "common/array.h"
#include "common/string_map.h"

#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

enum {
    NOTE_TYPE_METADATA = 32
};

struct hrr_metadata {
    const struct hrr_kernel_metadata **kernels;
    size_t count;
    size_t capacity;
    bool shares_notes; /* some note describes several kernels */
    struct hrr_string_map by_name;
    struct hrr_arena arena;
};

/* The value of `key`, if `map` is a map and the value is of `type`. */
static const msgpack_object *member(const msgpack_object *map, const char *key,
                                    msgpack_object_type type)
{
    size_t length = strlen(key);

    for (size_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type == MSGPACK_OBJECT_STR && pair->key.via.str.size == length &&
            memcmp(pair->key.via.str.ptr, key, length) == 0)
            return pair->val.type == type ? &pair->val : NULL;
    }
    return NULL;
}

static bool read_number(const msgpack_object *map, const char *key, uint32_t *number,
                        struct hrr_error *error)
{
    const msgpack_object *value = member(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER);

    if (!value || value->via.u64 > UINT32_MAX)
        return hrr_fail(error, HRR_ERROR_INVALID, "%s is missing, or out of range", key);
    *number = (uint32_t)value->via.u64;
    return true;
}

static const char *read_text(struct hrr_metadata *metadata, const msgpack_object *map,
                             const char *key, struct hrr_error *error)
{
    const msgpack_object *value = member(map, key, MSGPACK_OBJECT_STR);

    if (!value) {
        hrr_fail(error, HRR_ERROR_INVALID, "%s is missing", key);
        return NULL;
    }
    const char *text = hrr_arena_copy(&metadata->arena, value->via.str.ptr, value->via.str.size);
    if (!text)
        hrr_fail_memory(error);
    return text;
}

static bool read_arguments(struct hrr_metadata *metadata, const msgpack_object_array *list,
                           struct hrr_kernel_metadata *kernel, struct hrr_error *error)
{
    struct hrr_kernel_argument *arguments =
        hrr_arena_array(&metadata->arena, list->size, sizeof *arguments);

    if (!arguments)
        return hrr_fail_memory(error);
    kernel->arguments = arguments;
    for (size_t i = 0; i < list->size; i++) {
        struct hrr_kernel_argument argument = {
            .kind = read_text(metadata, &list->ptr[i], ".value_kind", error)};

        if (!argument.kind)
            return false;
        if (strncmp(argument.kind, "hidden_", strlen("hidden_")) == 0)
            continue;
        if (!read_number(&list->ptr[i], ".offset", &argument.offset, error) ||
            !read_number(&list->ptr[i], ".size", &argument.size, error))
            return false;
        if ((uint64_t)argument.offset + argument.size > kernel->kernarg_size)
            return hrr_fail(error, HRR_ERROR_INVALID, "argument %zu lies outside its segment", i);
        arguments[kernel->argument_count++] = argument;
    }
    return true;
}

static bool read_kernel(struct hrr_metadata *metadata, const msgpack_object *map,
                        struct hrr_kernel_metadata *kernel, struct hrr_error *error)
{
    const msgpack_object *arguments = member(map, ".args", MSGPACK_OBJECT_ARRAY);

    kernel->name = read_text(metadata, map, ".name", error);
    if (!kernel->name)
        return false;
    if (!read_number(map, ".kernarg_segment_size", &kernel->kernarg_size, error) ||
        (arguments && !read_arguments(metadata, &arguments->via.array, kernel, error)))
        return hrr_fail_within(error, "%.200s", kernel->name);
    return hrr_string_map_put(&metadata->by_name, kernel->name, kernel) || hrr_fail_memory(error);
}

static bool read_kernels(struct hrr_metadata *metadata, const msgpack_object *root,
                         struct hrr_error *error)
{
    const msgpack_object *list = member(root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY);

    if (!list)
        return true;
    metadata->shares_notes |= list->via.array.size > 1;
    struct hrr_kernel_metadata *kernels =
        hrr_arena_array(&metadata->arena, list->via.array.size, sizeof *kernels);
    if (!kernels || !HRR_ARRAY_RESERVE(metadata->kernels, metadata->capacity,
                                       metadata->count + list->via.array.size))
        return hrr_fail_memory(error);
    for (size_t i = 0; i < list->via.array.size; i++) {
        if (!read_kernel(metadata, &list->via.array.ptr[i], &kernels[i], error))
            return false;
        metadata->kernels[metadata->count++] = &kernels[i];
    }
    return true;
}

static bool unpack(struct hrr_metadata *metadata, const void *data, size_t size,
                   struct hrr_error *error)
{
    msgpack_unpacked unpacked;
    size_t used = 0;

    msgpack_unpacked_init(&unpacked);
    msgpack_unpack_return outcome = msgpack_unpack_next(&unpacked, data, size, &used);
    bool read = false;

    if (outcome == MSGPACK_UNPACK_SUCCESS)
        read = read_kernels(metadata, &unpacked.data, error);
    else if (outcome == MSGPACK_UNPACK_NOMEM_ERROR)
        hrr_fail_memory(error);
    else
        hrr_fail(error, HRR_ERROR_INVALID, "it is not valid MessagePack");
    msgpack_unpacked_destroy(&unpacked);
    return read || hrr_fail_within(error, "kernel metadata");
}

struct hrr_metadata *hrr_metadata_parse(const void *data, size_t size, struct hrr_error *error)
{
    struct hrr_metadata *metadata = calloc(1, sizeof *metadata);

    if (!metadata) {
        hrr_fail_memory(error);
        return NULL;
    }
    if (size > 0 && !unpack(metadata, data, size, error)) {
        hrr_metadata_free(metadata);
        return NULL;
    }
    return metadata;
}

struct reading {
    struct hrr_metadata *metadata;
    struct hrr_error *error;
};

static bool read_note(const void *description, size_t size, void *context)
{
    const struct reading *reading = context;

    return size == 0 || unpack(reading->metadata, description, size, reading->error);
}

struct hrr_metadata *hrr_metadata_read(const struct hrr_elf *elf, struct hrr_error *error)
{
    struct reading reading = {hrr_metadata_parse(NULL, 0, error), error};

    if (!reading.metadata ||
        hrr_elf_visit_notes(elf, "AMDGPU", NOTE_TYPE_METADATA, read_note, &reading))
        return reading.metadata;
    hrr_metadata_free(reading.metadata);
    return NULL;
}

void hrr_metadata_free(struct hrr_metadata *metadata)
{
    if (!metadata)
        return;
    hrr_string_map_free(&metadata->by_name);
    hrr_arena_free(&metadata->arena);
    free((void *)metadata->kernels);
    free(metadata);
}

size_t hrr_metadata_count(const struct hrr_metadata *metadata)
{
    return metadata->count;
}

bool hrr_metadata_has_note_for_each(const struct hrr_metadata *metadata)
{
    return !metadata->shares_notes;
}

const struct hrr_kernel_metadata *hrr_metadata_at(const struct hrr_metadata *metadata, size_t index)
{
    return metadata->kernels[index];
}

const struct hrr_kernel_metadata *hrr_metadata_find(const struct hrr_metadata *metadata,
                                                    const char *name)
{
    return hrr_string_map_get(&metadata->by_name, name);
}
