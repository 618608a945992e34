#include "playback/engine/memory/windows.h"

#include "common/array.h"

#include <sys/mman.h>

#define GRAIN (UINT64_C(256) << 20)
#define ADDRESS_LIMIT (UINT64_C(1) << 57)

struct hrr_window {
    uint64_t start;
    uint64_t end;
    uint8_t *bytes;
};

uint8_t *hrr_windows_get(struct hrr_windows *windows, uint64_t recorded, uint64_t size)
{
    if (recorded >= ADDRESS_LIMIT || size >= ADDRESS_LIMIT)
        return NULL;
    for (size_t i = 0; i < windows->count; i++) {
        const struct hrr_window *window = &windows->items[i];
        if (recorded >= window->start && recorded + size <= window->end)
            return window->bytes + (recorded - window->start);
    }
    if (!HRR_ARRAY_RESERVE(windows->items, windows->capacity, windows->count + 1))
        return NULL;
    struct hrr_window window = {.start = recorded / GRAIN * GRAIN,
                                .end = (recorded + size) / GRAIN * GRAIN + GRAIN};
    window.bytes = mmap(NULL, window.end - window.start, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (window.bytes == MAP_FAILED)
        return NULL;
    windows->items[windows->count++] = window;
    return window.bytes + (recorded - window.start);
}
