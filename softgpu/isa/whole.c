#include "softgpu/isa/whole.h"

#define TRIPLE 12

__extension__ typedef unsigned __int128 line;

static bool is_in_one_line(const void *shared)
{
    return (uintptr_t)shared % sizeof(line) <= sizeof(line) - TRIPLE;
}

static void copy_words(uint8_t *to, const uint8_t *from)
{
    for (size_t done = 0; done < TRIPLE; done += 4)
        hrr_isa_copy_once(to + done, from + done, 4);
}

void hrr_isa_read_triple(void *to, const void *shared)
{
    size_t skip = (uintptr_t)shared % sizeof(line);
    uint8_t bytes[sizeof(line)];

    if (!is_in_one_line(shared)) {
        copy_words(to, shared);
        return;
    }
    hrr_isa_copy_once(bytes, (const uint8_t *)shared - skip, sizeof bytes);
    memcpy(to, bytes + skip, TRIPLE);
}

__attribute__((target("cx16"))) void hrr_isa_write_triple(void *shared, const void *from)
{
    size_t skip = (uintptr_t)shared % sizeof(line);
    line *place = (line *)((uint8_t *)shared - skip);
    line old;
    line new;

    if (!is_in_one_line(shared)) {
        copy_words(shared, from);
        return;
    }
    do {
        hrr_isa_copy_once(&old, place, sizeof old);
        new = old;
        memcpy((uint8_t *)&new + skip, from, TRIPLE);
    } while (!__sync_bool_compare_and_swap(place, old, new));
}
