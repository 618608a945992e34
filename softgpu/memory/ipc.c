/*
 * Device memory that processes share. Its bytes move to a file with no name, which an importer
 * opens through /proc, so nothing is left behind however a process ends. The runtime builds
 * shared events from pinned memory, and needs nothing more for them.
 */
#include "common/error.h"
#include "common/log.h"
#include "softgpu/memory/allocation.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TICKET_MAGIC UINT64_C(0x3163706920727268) /* "hrr ipc1" */

struct ticket {
    uint64_t magic;
    int32_t process;
    int32_t descriptor;
    uint64_t inode; /* tells the file from a later one with the same descriptor */
    uint32_t agent;
    uint32_t pool;
};

_Static_assert(sizeof(struct ticket) == sizeof(struct hsa_ipc_handle), "a ticket is the handle");

static enum hsa_status refuse(const char *action, const struct hrr_error *error,
                              enum hsa_status status)
{
    hrr_log_warning("cannot %s device memory: %s", action, error->message);
    return status;
}

static bool share(struct hrr_backing *backing, struct hrr_error *error)
{
    hrr_space_pause();
    bool is_shared = backing->descriptor >= 0 || hrr_backing_move_to_file(backing, error);
    hrr_space_resume();
    return is_shared;
}

static bool issue_ticket(const struct hrr_mapping *mapping, struct ticket *ticket,
                         struct hrr_error *error)
{
    struct stat file;

    if (!share(mapping->backing, error))
        return false;
    if (fstat(mapping->backing->descriptor, &file) != 0)
        return hrr_fail_errno(error, "the program has closed its descriptor");
    *ticket = (struct ticket){
        .magic = TICKET_MAGIC,
        .process = getpid(),
        .descriptor = mapping->backing->descriptor,
        .inode = file.st_ino,
        .agent = mapping->pool->owner->index,
        .pool = (uint32_t)(mapping->pool - mapping->pool->owner->pools),
    };
    return true;
}

enum hsa_status hsa_amd_ipc_memory_create(uint64_t address, size_t size,
                                          struct hsa_ipc_handle *handle)
{
    struct hrr_mapping mapping;
    struct hrr_error error;
    struct ticket ticket;

    hrr_space_enter();
    bool is_shareable =
        hrr_space_find(address, &mapping) && mapping.address == address && size <= mapping.size &&
        (mapping.kind == HRR_MAPPING_DEVICE || mapping.kind == HRR_MAPPING_IMPORTED);
    if (is_shareable)
        hrr_backing_retain(mapping.backing);
    hrr_space_leave();
    if (!is_shareable)
        return HSA_BAD_ARGUMENT;
    bool is_issued = issue_ticket(&mapping, &ticket, &error);
    hrr_backing_release(mapping.backing);
    if (!is_issued)
        return refuse("export", &error, HSA_OUT_OF_RESOURCES);
    memcpy(handle, &ticket, sizeof(ticket));
    return HSA_OK;
}

static struct hrr_backing *redeem_ticket(const struct ticket *ticket, struct hrr_error *error)
{
    char path[64];
    struct stat file;

    if (ticket->magic != TICKET_MAGIC) {
        hrr_fail(error, HRR_ERROR_INVALID, "the handle was not made by the software GPU");
        return NULL;
    }
    /* Look before opening: the descriptor may by now be a device or a pipe. */
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", ticket->process, ticket->descriptor);
    if (stat(path, &file) != 0 || file.st_ino != ticket->inode || !S_ISREG(file.st_mode) ||
        file.st_nlink != 0) {
        hrr_fail(error, HRR_ERROR_NOT_FOUND,
                 "process %d has freed it, has ended, or is another user's", ticket->process);
        return NULL;
    }
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) {
        hrr_fail_errno(error, "cannot open %s", path);
        return NULL;
    }
    return hrr_backing_import(descriptor, error);
}

/* The exporter may see more GPUs than we do. */
static struct hrr_pool *pool_named_by(const struct ticket *ticket)
{
    struct hrr_agent *owner = hrr_agent_at(ticket->agent);

    return owner && ticket->pool < owner->pool_count ? &owner->pools[ticket->pool]
                                                     : hrr_agent_at(1)->pools;
}

enum hsa_status hsa_amd_ipc_memory_attach(const struct hsa_ipc_handle *handle, size_t size,
                                          uint32_t agent_count, struct hrr_agent *const *agents,
                                          uint64_t *address)
{
    uint32_t users = agent_count ? hrr_agent_set(agents, agent_count) : HRR_ALL_AGENTS;
    struct hrr_error error;
    struct ticket ticket;

    memcpy(&ticket, handle, sizeof(ticket));
    struct hrr_backing *backing = redeem_ticket(&ticket, &error);
    if (!backing)
        return refuse("import", &error, HSA_BAD_ARGUMENT);
    *address = 0;
    if (size <= backing->size)
        *address =
            hrr_device_map(backing, size, HRR_MAPPING_IMPORTED, pool_named_by(&ticket), users);
    hrr_backing_release(backing);
    return *address ? HSA_OK : HSA_BAD_ARGUMENT;
}

enum hsa_status hsa_amd_ipc_memory_detach(uint64_t address)
{
    return hrr_device_unmap(address, HRR_MAPPING_IMPORTED) ? HSA_OK : HSA_BAD_ARGUMENT;
}

enum hsa_status hsa_amd_vmem_export_shareable_handle(int *descriptor, struct hrr_backing *backing,
                                                     uint64_t flags HSA_UNUSED)
{
    struct hrr_error error;

    if (!backing)
        return HSA_BAD_ALLOCATION;
    if (!share(backing, &error))
        return refuse("export", &error, HSA_OUT_OF_RESOURCES);
    *descriptor = fcntl(backing->descriptor, F_DUPFD_CLOEXEC, 0);
    return *descriptor >= 0 ? HSA_OK : HSA_OUT_OF_RESOURCES;
}

enum hsa_status hsa_amd_vmem_import_shareable_handle(int descriptor, struct hrr_backing **backing)
{
    struct hrr_error error;
    int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);

    if (own < 0)
        return HSA_BAD_ARGUMENT;
    *backing = hrr_backing_import(own, &error);
    return *backing ? HSA_OK : refuse("import", &error, HSA_BAD_ARGUMENT);
}
