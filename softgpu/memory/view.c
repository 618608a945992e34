#include "softgpu/memory/view.h"

#include "common/probe.h"
#include "softgpu/config.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/check.h"
#include "softgpu/memory/managed.h"
#include "softgpu/memory/track.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BYTES_BETWEEN_YIELDS (UINT64_C(16) << 20)

static void enter(struct hrr_view *view)
{
    view->readable.added = 0;
    view->writable.added = 0;
    hrr_space_enter();
}

void hrr_view_open(struct hrr_view *view, enum hrr_viewer viewer, const struct hrr_gpu *gpu)
{
    view->viewer = viewer;
    view->gpu = gpu;
    enter(view);
}

void hrr_view_close(struct hrr_view *view)
{
    view->gpu = NULL;
    hrr_space_leave();
}

void hrr_view_yield(struct hrr_view *view)
{
    if (!hrr_space_is_awaited())
        return;
    hrr_space_leave();
    enter(view);
}

static bool can_cpu_read(uint64_t address)
{
    return hrr_probe_range(hrr_host_pointer(address), 1);
}

/* Has the kernel OR a zero into the word. That is atomic, so it undoes no other thread's store. */
static bool can_cpu_write(uint64_t address)
{
    void *word = hrr_host_pointer(hrr_round_down(address, sizeof(uint32_t)));
    uint32_t unawaited = 0;

    return syscall(SYS_futex, &unawaited, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
                   FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
           errno != EFAULT;
}

/* The program's own pages, at their own address. With xnack a GPU can fault any of them in. */
static bool find_host_memory(uint64_t address, struct hrr_mapping *mapping)
{
    if (hrr_managed_find(address, mapping))
        return true;
    *mapping = (struct hrr_mapping){
        .kind = HRR_MAPPING_MANAGED,
        .address = hrr_round_down(address, HRR_PAGE),
        .size = HRR_PAGE,
        .host = hrr_round_down(address, HRR_PAGE),
        .readers = HRR_ALL_GPUS,
        .writers = HRR_ALL_GPUS,
        .birth = hrr_space_clock() + 1,
    };
    return hrr_softgpu.xnack;
}

/* The program can unmap or protect its own pages behind our back. Returns false if they are gone.
 */
static bool follow_protection(struct hrr_mapping *mapping, uint64_t address, bool is_write)
{
    uint64_t host = mapping->host + (address - mapping->address);

    if (!can_cpu_read(host))
        return false;
    if (is_write && !can_cpu_write(host))
        mapping->writers = 0;
    return true;
}

static bool find_mapping(uint64_t address, bool is_write, struct hrr_mapping *mapping)
{
    if (!hrr_space_find(address, mapping) && !find_host_memory(address, mapping))
        return false;
    if (mapping->kind == HRR_MAPPING_MANAGED || mapping->kind == HRR_MAPPING_PINNED)
        return follow_protection(mapping, address, is_write);
    return true;
}

/* Narrows `reach` to the bytes that are ready, and finds where they live. */
static struct hrr_isa_window window_on(const struct hrr_mapping *mapping, uint64_t address,
                                       struct hrr_extent reach)
{
    uint64_t start = reach.start - mapping->address;
    uint64_t end = reach.end - mapping->address;

    if (!mapping->backing)
        return (struct hrr_isa_window){.address = reach.start,
                                       .size = end - start,
                                       .host = hrr_host_pointer(mapping->host + start)};

    struct hrr_extent ready =
        hrr_backing_prepare(mapping->backing, mapping->offset + (address - mapping->address));
    start = hrr_greater(mapping->offset + start, ready.start);
    end = hrr_lesser(mapping->offset + end, ready.end);
    return (struct hrr_isa_window){.address = mapping->address + (start - mapping->offset),
                                   .size = end - start,
                                   .host = mapping->backing->bytes + start};
}

/* Returns what is left of `reach` within the page, so that the next page is reported too. */
static struct hrr_extent report_touch(const struct hrr_view *view,
                                      const struct hrr_mapping *mapping, uint64_t address,
                                      bool is_write, struct hrr_extent reach)
{
    uint64_t start = hrr_round_down(address, HRR_MEMORY_CHECK_PAGE);
    struct hrr_extent page = {start, start + HRR_MEMORY_CHECK_PAGE};
    struct hrr_extent whole = {mapping->address, mapping->address + mapping->size};
    struct hrr_isa_window window = window_on(mapping, address, hrr_extent_overlap(page, whole));
    bool holds_arguments = view->kernarg_address - mapping->address < mapping->size;

    hrr_check_touch(&(struct hrr_touch){
        .address = window.address,
        .size = window.size,
        .bytes = window.host,
        .is_write = is_write,
        .comes_with_launch = holds_arguments || mapping->kind == HRR_MAPPING_CODE ||
                             mapping->kind == HRR_MAPPING_INTERNAL,
    });
    return hrr_extent_overlap(page, reach);
}

static bool refuse(struct hrr_view *view, enum hrr_refusal_reason reason, uint64_t address,
                   bool is_write)
{
    view->refusal = (struct hrr_refusal){reason, address, is_write};
    return false;
}

static bool look_up(struct hrr_view *view, uint64_t address, enum hrr_isa_access access,
                    struct hrr_isa_window *window)
{
    bool is_write = access == HRR_ISA_WRITE;
    struct hrr_mapping mapping;

    if (!find_mapping(address, is_write, &mapping))
        return refuse(view, HRR_REFUSED_UNMAPPED, address, is_write);
    if (!(mapping.readers & hrr_gpu_bit(view->gpu)))
        return refuse(view, HRR_REFUSED_NO_ACCESS, address, is_write);
    if (is_write && !(mapping.writers & hrr_gpu_bit(view->gpu)))
        return refuse(view, HRR_REFUSED_READ_ONLY, address, is_write);

    struct hrr_extent reach = {mapping.address, mapping.address + mapping.size};
    if (view->viewer == HRR_VIEWER_KERNEL) {
        if (access != HRR_ISA_READ_AHEAD && !hrr_check_allows(&mapping, address, &reach))
            return refuse(view, HRR_REFUSED_OUT_OF_BOUNDS, address, is_write);
        if (hrr_check_is_watching())
            reach = report_touch(view, &mapping, address, is_write, reach);
    }
    void *notes = hrr_track_find(address, &reach);
    if (view->viewer == HRR_VIEWER_KERNEL && access != HRR_ISA_READ_AHEAD)
        hrr_track_check_fence(address, is_write, &reach);
    *window = window_on(&mapping, address, reach);
    window->notes = notes;
    return true;
}

bool hrr_view_resolve(struct hrr_view *view, uint64_t address, enum hrr_isa_access access,
                      struct hrr_isa_window *window)
{
    struct hrr_window_cache *cache = access == HRR_ISA_WRITE ? &view->writable : &view->readable;

    for (unsigned i = 0; i < cache->added && i < HRR_VIEW_WINDOWS; i++) {
        if (address - cache->windows[i].address < cache->windows[i].size) {
            *window = cache->windows[i];
            return true;
        }
    }
    if (!look_up(view, address, access, window))
        return false;
    if (access != HRR_ISA_READ_AHEAD)
        cache->windows[cache->added++ % HRR_VIEW_WINDOWS] = *window;
    return true;
}

/* Finds a window that starts at `address`, and lowers `size` to what it holds. */
static bool locate(struct hrr_view *view, uint64_t address, enum hrr_isa_access access,
                   uint64_t *size, struct hrr_isa_window *window)
{
    if (!hrr_view_resolve(view, address, access, window))
        return false;

    uint64_t skipped = address - window->address;
    *size = hrr_lesser(*size, window->size - skipped);
    window->address = address;
    window->host = (uint8_t *)window->host + skipped;
    return true;
}

/* Where the window's first bytes live, which are about to be accessed. */
static void *use(const struct hrr_isa_window *window, uint64_t size, enum hrr_isa_access access)
{
    if (window->notes)
        hrr_track_note(window->notes, window->address, size, access);
    return window->host;
}

bool hrr_view_read(struct hrr_view *view, void *bytes, uint64_t address, size_t size)
{
    struct hrr_isa_window from;

    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        if (!locate(view, address + done, HRR_ISA_READ, &piece, &from))
            return false;
        memcpy((uint8_t *)bytes + done, use(&from, piece, HRR_ISA_READ), piece);
    }
    return true;
}

bool hrr_view_write(struct hrr_view *view, uint64_t address, const void *bytes, size_t size)
{
    struct hrr_isa_window to;

    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        if (!locate(view, address + done, HRR_ISA_WRITE, &piece, &to))
            return false;
        memcpy(use(&to, piece, HRR_ISA_WRITE), (const uint8_t *)bytes + done, piece);
    }
    return true;
}

bool hrr_view_copy(struct hrr_view *view, uint64_t target, uint64_t source, uint64_t size)
{
    struct hrr_isa_window from;
    struct hrr_isa_window to;

    for (uint64_t done = 0, piece; done < size; done += piece) {
        hrr_view_yield(view);
        piece = hrr_lesser(size - done, BYTES_BETWEEN_YIELDS);
        if (!locate(view, source + done, HRR_ISA_READ, &piece, &from) ||
            !locate(view, target + done, HRR_ISA_WRITE, &piece, &to))
            return false;

        const void *bytes = use(&from, piece, HRR_ISA_READ);
        memmove(use(&to, piece, HRR_ISA_WRITE), bytes, piece);
    }
    return true;
}
