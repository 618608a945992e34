#include "codegen/base/pool.h"

#include "common/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct hrr_arena arena;
static struct hrr_list maps;

__attribute__((noreturn)) static void end_without_memory(void)
{
    fputs("hrrgen: out of memory\n", stderr);
    exit(2);
}

static void *checked(void *memory)
{
    if (!memory)
        end_without_memory();
    return memory;
}

void *hrr_pool_array(size_t count, size_t item_size)
{
    return checked(hrr_arena_array(&arena, count ? count : 1, item_size));
}

char *hrr_pool_slice(const char *text, size_t length)
{
    return checked(hrr_arena_copy(&arena, text, length));
}

char *hrr_pool_copy(const char *text)
{
    return hrr_pool_slice(text, strlen(text));
}

char *hrr_pool_printf(const char *format, ...)
{
    struct hrr_buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    hrr_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return hrr_pool_adopt(&text);
}

char *hrr_pool_adopt(struct hrr_buffer *buffer)
{
    char *text;

    if (buffer->failed)
        end_without_memory();
    text = hrr_pool_slice(hrr_buffer_text(buffer), buffer->size);
    hrr_buffer_free(buffer);
    return text;
}

void hrr_pool_release(void)
{
    for (size_t i = 0; i < maps.count; i++)
        hrr_string_map_free(maps.items[i]);
    maps = (struct hrr_list){0};
    hrr_arena_free(&arena);
}

void hrr_list_add(struct hrr_list *list, const void *item)
{
    if (list->count == list->capacity) {
        void **items = hrr_pool_array(2 * list->count + 4, sizeof(*items));

        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
        list->capacity = 2 * list->count + 4;
    }
    list->items[list->count++] = (void *)item;
}

size_t hrr_list_place(struct hrr_list strings, const char *text)
{
    for (size_t i = 0; text && i < strings.count; i++) {
        if (strcmp(strings.items[i], text) == 0)
            return i + 1;
    }
    return 0;
}

bool hrr_list_holds(struct hrr_list strings, const char *text)
{
    return hrr_list_place(strings, text) != 0;
}

struct hrr_list hrr_list_split(const char *text, char separator)
{
    struct hrr_list pieces = {0};

    while (*text) {
        const char *end = strchrnul(text, separator);

        if (end > text)
            hrr_list_add(&pieces, hrr_pool_slice(text, (size_t)(end - text)));
        text = *end ? end + 1 : end;
    }
    return pieces;
}

void hrr_index_put(struct hrr_index *index, const char *name, const void *item)
{
    if (!index->map) {
        index->map = HRR_NEW(struct hrr_string_map);
        hrr_list_add(&maps, index->map);
    }
    if (!hrr_string_map_put(index->map, name, (void *)item))
        end_without_memory();
}

void *hrr_index_get(const struct hrr_index *index, const char *name)
{
    return index->map ? hrr_string_map_get(index->map, name) : NULL;
}

bool hrr_index_has(const struct hrr_index *index, const char *name)
{
    return index->map && hrr_string_map_find(index->map, name);
}

struct hrr_list hrr_index_names_of_both(const struct hrr_index *one, const struct hrr_index *other)
{
    struct hrr_list names[] = {hrr_index_names(one), hrr_index_names(other)};
    struct hrr_index both = {0};

    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < names[side].count; i++)
            hrr_index_put(&both, names[side].items[i], NULL);
    }
    return hrr_index_names(&both);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

struct hrr_list hrr_index_names(const struct hrr_index *index)
{
    struct hrr_list names = {0};

    if (!index->map)
        return names;
    for (const struct hrr_string_map_entry *entry = index->map->first; entry; entry = entry->next)
        hrr_list_add(&names, entry->key);
    if (names.items)
        qsort((void *)names.items, names.count, sizeof(*names.items), compare_names);
    return names;
}

struct hrr_list hrr_index_items(const struct hrr_index *index)
{
    struct hrr_list items = hrr_index_names(index);

    for (size_t i = 0; i < items.count; i++)
        items.items[i] = hrr_index_get(index, items.items[i]);
    return items;
}
