#include "softgpu/isa/access.h"

#include "softgpu/isa/monitor.h"
#include "softgpu/isa/whole.h"

#define MAX_ACCESS_WORDS 4

/* The addresses of one access that `locate` could place, and what they are. */
struct located {
    struct hrr_isa_window window;
    enum {
        IN_MEMORY,
        IN_OWN_SCRATCH, /* the window holds for one lane only */
        BEYOND_LDS,     /* reads as zero and ignores writes, as on hardware */
        BEYOND_SCRATCH,
        UNMAPPED,
    } kind;
};

static bool holds(const struct hrr_isa_window *window, uint64_t address, uint64_t size)
{
    return window->size >= size && address - window->address <= window->size - size;
}

static uint8_t *host_address(const struct hrr_isa_window *window, uint64_t address)
{
    return (uint8_t *)window->host + (address - window->address);
}

HRR_ISA_INLINE void note(const struct hrr_isa_wave *wave, const struct hrr_isa_window *window,
                         uint64_t address, uint64_t size, enum hrr_isa_access access)
{
    if (window->notes)
        wave->workgroup->dispatch->device.note(window->notes, address, size, access);
}

static bool is_in_aperture(uint64_t address, uint64_t aperture)
{
    return address >> 32 == aperture >> 32;
}

void hrr_isa_forget_windows(struct hrr_isa_workgroup *workgroup)
{
    workgroup->readable.added = workgroup->writable.added = 0;
    for (size_t i = 0; i < HRR_ISA_REMEMBERED_WINDOWS; i++)
        workgroup->readable.windows[i].size = workgroup->writable.windows[i].size = 0;
}

const struct hrr_isa_window *hrr_isa_resolve_window(struct hrr_isa_workgroup *workgroup,
                                                    uint64_t address, enum hrr_isa_access access)
{
    const struct hrr_isa_device *device = &workgroup->dispatch->device;
    struct hrr_isa_window_cache *cache =
        access == HRR_ISA_WRITE ? &workgroup->writable : &workgroup->readable;

    if (!device->resolve(device->context, address, access, &cache->newest))
        return NULL;
    if (access != HRR_ISA_READ_AHEAD)
        cache->windows[cache->added++ % HRR_ISA_REMEMBERED_WINDOWS] = cache->newest;
    return &cache->newest;
}

HRR_ISA_INLINE const struct hrr_isa_window *
find_window(struct hrr_isa_workgroup *workgroup, uint64_t address, enum hrr_isa_access access)
{
    const struct hrr_isa_window *window = hrr_isa_recall_window(workgroup, address, access);

    return window ? window : hrr_isa_resolve_window(workgroup, address, access);
}

static struct located locate(struct hrr_isa_wave *wave, unsigned lane, uint64_t address,
                             enum hrr_isa_access access, bool has_apertures)
{
    struct hrr_isa_workgroup *workgroup = wave->workgroup;
    struct located place = {.kind = IN_MEMORY};

    if (has_apertures && is_in_aperture(address, HRR_ISA_SHARED_APERTURE)) {
        if ((uint32_t)address >= workgroup->lds_size)
            return (struct located){.kind = BEYOND_LDS};
        place.window =
            (struct hrr_isa_window){HRR_ISA_SHARED_APERTURE, workgroup->lds_size, workgroup->lds};
    } else if (has_apertures && is_in_aperture(address, HRR_ISA_PRIVATE_APERTURE)) {
        if ((uint32_t)address >= workgroup->private_size)
            return (struct located){.kind = BEYOND_SCRATCH};
        place.kind = IN_OWN_SCRATCH;
        place.window = (struct hrr_isa_window){HRR_ISA_PRIVATE_APERTURE, workgroup->private_size,
                                               wave->scratch + lane * workgroup->private_size};
    } else {
        const struct hrr_isa_window *window = find_window(workgroup, address, access);

        if (!window)
            return (struct located){.kind = UNMAPPED};
        place.window = *window;
    }
    return place;
}

static bool fail(struct hrr_isa_wave *wave, enum hrr_isa_fault_kind kind, unsigned lane,
                 uint64_t address, uint32_t size, enum hrr_isa_access access)
{
    struct hrr_isa_fault *fault = hrr_isa_wave_fault(wave, kind, lane);

    fault->address = kind == HRR_ISA_FAULT_SCRATCH ? (uint32_t)address : address;
    fault->size = size;
    fault->is_write = access == HRR_ISA_WRITE;
    return false;
}

/* Copies piece by piece, and leaves in `last` the window of the last piece if others can use it. */
static bool move(struct hrr_isa_wave *wave, unsigned lane, uint64_t address, uint8_t *bytes,
                 uint32_t size, enum hrr_isa_access access, bool has_apertures,
                 struct hrr_isa_window *last)
{
    for (uint64_t done = 0; done < size;) {
        uint64_t next = address + done;
        struct located place = locate(wave, lane, next, access, has_apertures);
        uint64_t count;

        if (place.kind == UNMAPPED)
            return fail(wave, HRR_ISA_FAULT_MEMORY, lane, address, size, access);
        if (place.kind == BEYOND_SCRATCH)
            return fail(wave, HRR_ISA_FAULT_SCRATCH, lane, address, size, access);
        if (place.kind == BEYOND_LDS) {
            if (access != HRR_ISA_WRITE)
                memset(bytes + done, 0, size - done);
            return true;
        }
        count = LESSER(size - done, place.window.size - (next - place.window.address));
        note(wave, &place.window, next, count, access);
        hrr_isa_copy_whole(host_address(&place.window, next), bytes + done, count,
                           access == HRR_ISA_WRITE);
        if (place.kind == IN_MEMORY)
            *last = place.window;
        done += count;
    }
    return true;
}

bool hrr_isa_move_bytes(struct hrr_isa_wave *wave, unsigned lane, uint64_t address, void *bytes,
                        uint32_t size, enum hrr_isa_access access)
{
    struct hrr_isa_window last;

    if (wave->workgroup->monitor)
        return wave->workgroup->monitor->move_bytes(wave, lane, address, bytes, size, access);
    return move(wave, lane, address, bytes, size, access, false, &last);
}

bool hrr_isa_load_scalar(struct hrr_isa_wave *wave, uint64_t address, void *bytes, uint32_t size)
{
    unsigned lane = hrr_isa_first_lane(hrr_isa_exec(wave));

    if (wave->workgroup->monitor)
        return wave->workgroup->monitor->move_bytes(wave, lane, address, bytes, size,
                                                    HRR_ISA_READ_AHEAD);

    const struct hrr_isa_window *window = find_window(wave->workgroup, address, HRR_ISA_READ);
    if (!window)
        return fail(wave, HRR_ISA_FAULT_MEMORY, lane, address, size, HRR_ISA_READ);
    if (!holds(window, address, size))
        return hrr_isa_move_bytes(wave, lane, address, bytes, size, HRR_ISA_READ_AHEAD);
    note(wave, window, address, size, HRR_ISA_READ);
    hrr_isa_copy_whole(host_address(window, address), bytes, size, false);
    return true;
}

/* An aligned atomic lies in one page, so two windows that share it are adjacent on the host. */
static bool allows(struct hrr_isa_workgroup *workgroup, uint64_t address, uint32_t size,
                   enum hrr_isa_access access)
{
    for (uint64_t next = address; next - address < size;) {
        const struct hrr_isa_window *window = find_window(workgroup, next, access);

        if (!window)
            return false;
        next = window->address + window->size;
    }
    return true;
}

bool hrr_isa_locate_atomic(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                           unsigned lane, uint32_t size, void **host)
{
    uint64_t address = addresses->of[lane];
    struct located place = locate(wave, lane, address, HRR_ISA_WRITE, addresses->has_apertures);

    if (place.kind == UNMAPPED)
        return fail(wave, HRR_ISA_FAULT_MEMORY, lane, address, size, HRR_ISA_WRITE);
    if (place.kind == BEYOND_SCRATCH)
        return fail(wave, HRR_ISA_FAULT_SCRATCH, lane, address, size, HRR_ISA_WRITE);
    if (address % size != 0)
        return fail(wave, HRR_ISA_FAULT_MISALIGNED, lane, address, size, HRR_ISA_WRITE);
    if (address < HRR_ISA_SHARED_APERTURE) {
        if (!holds(&place.window, address, size) &&
            !allows(wave->workgroup, address, size, HRR_ISA_WRITE))
            return fail(wave, HRR_ISA_FAULT_MEMORY, lane, address, size, HRR_ISA_WRITE);
        if (!allows(wave->workgroup, address, size, HRR_ISA_READ))
            return fail(wave, HRR_ISA_FAULT_MEMORY, lane, address, size, HRR_ISA_READ);
        size = (uint32_t)LESSER(size, place.window.address + place.window.size - address);
        note(wave, &place.window, address, size, HRR_ISA_READ);
        note(wave, &place.window, address, size, HRR_ISA_WRITE);
    }
    if (wave->workgroup->monitor)
        wave->workgroup->monitor->atomic(wave, addresses, lane, size);
    *host = place.kind == BEYOND_LDS ? NULL : host_address(&place.window, address);
    return true;
}

/*
 * From here on `size` and `access` are constants, so that each copy becomes a move or two. An
 * aligned access is one move: see whole.h.
 */
HRR_ISA_INLINE void move_lane(void *host, uint32_t *rows, size_t lane, uint32_t size,
                              enum hrr_isa_access access)
{
    uint32_t words[MAX_ACCESS_WORDS] = {0};
    uint64_t pair;

    if (size == sizeof pair && access == HRR_ISA_WRITE) {
        pair = get_u64(rows, lane);
        memcpy(host, &pair, sizeof pair);
    } else if (size == sizeof pair) {
        memcpy(&pair, host, sizeof pair);
        put_u64(rows, lane, pair);
    } else if (size < sizeof pair && access == HRR_ISA_WRITE) {
        memcpy(host, &rows[lane], size);
    } else if (size < sizeof pair) {
        memcpy(words, host, size);
        rows[lane] = words[0];
    } else if (access == HRR_ISA_WRITE) {
        hrr_isa_quad quad = {rows[lane], rows[HRR_ISA_LANES + lane], rows[2 * HRR_ISA_LANES + lane],
                             size == sizeof quad ? rows[3 * HRR_ISA_LANES + lane] : 0};

        if (size == sizeof quad)
            *(volatile hrr_isa_quad *)host = quad;
        else
            hrr_isa_write_triple(host, &quad);
    } else {
        hrr_isa_quad quad;

        if (size == sizeof quad)
            quad = *(volatile hrr_isa_quad *)host;
        else
            hrr_isa_read_triple(&quad, host);
#pragma GCC unroll 4
        for (size_t i = 0; i < size / 4; i++)
            rows[i * HRR_ISA_LANES + lane] = quad[i];
    }
}

HRR_ISA_INLINE bool is_consecutive(const struct hrr_isa_wave *wave,
                                   const struct hrr_isa_addresses *addresses, uint32_t size)
{
    uint64_t difference = 0;

    if (addresses->of[1] != addresses->of[0] + size)
        return false;
    FOR_EACH_LANE (lane, wave->size)
        difference |= addresses->of[lane] - lane * size - addresses->of[0];
    return difference == 0;
}

/* Windows are far smaller than 2^63 bytes, so a lane outside makes one difference negative. */
HRR_ISA_INLINE bool holds_all(const struct hrr_isa_wave *wave, const struct hrr_isa_window *window,
                              const struct hrr_isa_addresses *addresses, uint32_t size)
{
    uint64_t last = window->address + window->size - size;
    uint64_t differences = 0;

    FOR_EACH_LANE (lane, wave->size)
        differences |= (addresses->of[lane] - window->address) | (last - addresses->of[lane]);
    return (int64_t)differences >= 0;
}

/* Loads 16 bytes for each of four lanes, and turns them into four words of each of four rows. */
HRR_ISA_INLINE void load_four_quads(const struct hrr_isa_window *window, const uint64_t *addresses,
                                    uint32_t *rows)
{
    hrr_isa_quad quads[4];

#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        quads[i] = *(volatile hrr_isa_quad *)host_address(window, addresses[i]);

    hrr_isa_quad low[2] = {__builtin_shufflevector(quads[0], quads[1], 0, 4, 1, 5),
                           __builtin_shufflevector(quads[2], quads[3], 0, 4, 1, 5)};
    hrr_isa_quad high[2] = {__builtin_shufflevector(quads[0], quads[1], 2, 6, 3, 7),
                            __builtin_shufflevector(quads[2], quads[3], 2, 6, 3, 7)};

    *(hrr_isa_quad *)&rows[0] = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    *(hrr_isa_quad *)&rows[HRR_ISA_LANES] = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    *(hrr_isa_quad *)&rows[2 * HRR_ISA_LANES] =
        __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    *(hrr_isa_quad *)&rows[3 * HRR_ISA_LANES] =
        __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
}

/* Every lane takes part, and lies in the window. Of two stores to one place, the higher lane's
 * wins. */
HRR_ISA_INLINE void move_wave(const struct hrr_isa_wave *wave, struct hrr_isa_window window,
                              const struct hrr_isa_addresses *addresses, uint32_t *rows,
                              uint32_t size, enum hrr_isa_access access)
{
    size_t count = wave->size;

    if (window.notes && is_consecutive(wave, addresses, size)) {
        note(wave, &window, addresses->of[0], count * size, access);
    } else if (window.notes) {
        for (size_t lane = 0; lane < count; lane++)
            note(wave, &window, addresses->of[lane], size, access);
    }
    for (size_t first = 0; first < count; first += 4) {
        if (size == sizeof(hrr_isa_quad) && access == HRR_ISA_READ) {
            load_four_quads(&window, &addresses->of[first], &rows[first]);
            continue;
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            move_lane(host_address(&window, addresses->of[first + i]), rows, first + i, size,
                      access);
    }
}

HRR_ISA_INLINE bool move_lanes(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                               uint32_t *rows, uint32_t size, enum hrr_isa_access access)
{
    unsigned first = hrr_isa_first_lane(addresses->lanes);
    struct located place =
        locate(wave, first, addresses->of[first], access, addresses->has_apertures);
    struct hrr_isa_window window = {0};

    if (place.kind == IN_MEMORY)
        window = place.window;
    if (addresses->lanes == wave->all_lanes && holds_all(wave, &window, addresses, size)) {
        move_wave(wave, window, addresses, rows, size, access);
        return true;
    }
    for (uint64_t left = addresses->lanes; left; left &= left - 1) {
        unsigned lane = hrr_isa_first_lane(left);
        uint64_t address = addresses->of[lane];
        uint8_t bytes[4 * MAX_ACCESS_WORDS];
        struct hrr_isa_window last;

        if (holds(&window, address, size)) {
            note(wave, &window, address, size, access);
            move_lane(host_address(&window, address), rows, lane, size, access);
            continue;
        }
        last = window;
        if (access == HRR_ISA_WRITE)
            move_lane(bytes, rows, lane, size, access);
        if (!move(wave, lane, address, bytes, size, access, addresses->has_apertures, &last))
            return false;
        if (access == HRR_ISA_READ)
            move_lane(bytes, rows, lane, size, access);
        window = last;
    }
    return true;
}

HRR_ISA_INLINE bool move_sized(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                               uint32_t *rows, uint32_t size, enum hrr_isa_access access)
{
    if (!addresses->lanes)
        return true;
    switch (size) {
    case 1:
        return move_lanes(wave, addresses, rows, 1, access);
    case 2:
        return move_lanes(wave, addresses, rows, 2, access);
    case 4:
        return move_lanes(wave, addresses, rows, 4, access);
    case 8:
        return move_lanes(wave, addresses, rows, 8, access);
    case 12:
        return move_lanes(wave, addresses, rows, 12, access);
    default:
        return move_lanes(wave, addresses, rows, 16, access);
    }
}

HRR_ISA_WIDE static bool load(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                              uint32_t size, uint32_t *rows)
{
    return move_sized(wave, addresses, rows, size, HRR_ISA_READ);
}

HRR_ISA_WIDE static bool store(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                               uint32_t size, uint32_t *rows)
{
    return move_sized(wave, addresses, rows, size, HRR_ISA_WRITE);
}

bool hrr_isa_load(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                  uint32_t size, uint32_t *rows)
{
    if (wave->workgroup->monitor)
        return wave->workgroup->monitor->move_rows(wave, addresses, size, rows, HRR_ISA_READ);
    return load(wave, addresses, size, rows);
}

bool hrr_isa_store(struct hrr_isa_wave *wave, const struct hrr_isa_addresses *addresses,
                   uint32_t size, const uint32_t *rows)
{
    if (wave->workgroup->monitor)
        return wave->workgroup->monitor->move_rows(wave, addresses, size, (uint32_t *)rows,
                                                   HRR_ISA_WRITE);
    return store(wave, addresses, size, (uint32_t *)rows);
}
