#include "softgpu/driver/files.h"

#include "common/array.h"
#include "common/string_map.h"
#include "softgpu/driver/driver.h"
#include "softgpu/driver/topology.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_PATH 256

/* We answer for every path that starts so. Some are links to another. */
static const struct root {
    const char *prefix;
    const char *target;
} roots[] = {
    {"/dev/kfd", NULL},
    {"/dev/dri/renderD", NULL},
    {"/proc/modules", NULL},
    {"/sys/module/amdgpu", NULL},
    {"/sys/devices/virtual/kfd", NULL},
    {"/sys/class/drm/renderD", NULL},
    {"/sys/class/kfd", "/sys/devices/virtual/kfd"},
};

/* It does not change once it is filled. */
static struct hrr_string_map files;

static struct hrr_file *add_entry(const char *path, bool *is_new)
{
    struct hrr_string_map_entry *entry = hrr_string_map_insert(&files, path);

    *is_new = entry && !entry->pointer;
    if (*is_new)
        entry->pointer = calloc(1, sizeof(struct hrr_file));
    return entry ? entry->pointer : NULL;
}

static struct hrr_file *add(char *path)
{
    bool is_new;
    struct hrr_file *file = add_entry(path, &is_new);

    for (char *slash; is_new && (slash = strrchr(path, '/'));) {
        *slash = '\0';

        struct hrr_file *folder = add_entry(path, &is_new);
        if (!folder)
            return NULL;
        folder->is_folder = true;
        if (slash[1] != '\0')
            hrr_buffer_append(&folder->content, slash + 1, strlen(slash + 1) + 1);
    }
    return file;
}

/* It makes the folders above it too. Without memory it gives a buffer that has failed. */
HRR_PRINTF(1, 2) static struct hrr_buffer *add_file(const char *format, ...)
{
    static struct hrr_buffer nowhere = {.failed = true};
    char path[LONGEST_PATH];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path, sizeof(path), format, arguments);
    va_end(arguments);

    struct hrr_file *file = add(path);
    return file ? &file->content : &nowhere;
}

static void add_device(const struct hrr_gpu *gpu)
{
    char path[LONGEST_PATH] = "/dev/kfd";

    if (gpu)
        snprintf(path, sizeof(path), "/dev/dri/renderD%u", HRR_FIRST_RENDER_MINOR + gpu->index);

    struct hrr_file *file = add(path);
    if (file)
        *file = (struct hrr_file){.is_device = true, .gpu = gpu};
}

static void publish(void)
{
    add_device(NULL);
    for (uint32_t index = 0; index < hrr_softgpu.gpus; index++)
        add_device(hrr_gpu_at(index));
    /* rocminfo looks at one of these, depending on its release. */
    hrr_buffer_append_text(add_file("/proc/modules"), "amdgpu 0 0 - Live 0x0\n");
    hrr_buffer_append_text(add_file("/sys/module/amdgpu/initstate"), "live\n");
    add_file("/sys/module/amdgpu/holders/");
    hrr_topology_publish(add_file);
}

static const struct root *root_of(const char *path)
{
    for (size_t i = 0; path && i < HRR_COUNT(roots); i++) {
        if (strncmp(path, roots[i].prefix, strlen(roots[i].prefix)) == 0)
            return &roots[i];
    }
    return NULL;
}

static void drop_spare_slashes(char *path)
{
    char *end = path;

    for (const char *next = path; *next; next++) {
        if (*next != '/' || (next[1] != '/' && next[1] != '\0'))
            *end++ = *next;
    }
    *end = '\0';
}

bool hrr_files_find(const char *path, const struct hrr_file **file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct root *root = root_of(path);
    char plain[LONGEST_PATH];

    if (!root)
        return false;
    *file = NULL;
    if (hrr_driver_start()) {
        pthread_once(&once, publish);
        snprintf(plain, sizeof(plain), "%s%s", root->target ? root->target : root->prefix,
                 path + strlen(root->prefix));
        drop_spare_slashes(plain);
        *file = hrr_string_map_get(&files, plain);
    }
    return true;
}

int hrr_files_open(const struct hrr_file *file, int flags)
{
    if (!file || file->is_folder || file->content.failed) {
        errno = !file ? ENOENT : file->is_folder ? EISDIR : ENOMEM;
        return -1;
    }
    if (file->is_device)
        return hrr_device_open(file->gpu, flags);
    return hrr_memory_file(file->content.data, file->content.size, flags);
}
