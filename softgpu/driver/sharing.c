#include "softgpu/driver/sharing.h"

#include "softgpu/driver/blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The block's memory, now in a file, for the caller to release. Otherwise errno says why not. */
static struct hrr_backing *share(uint64_t handle)
{
    struct hrr_backing *backing = hrr_block_backing(handle);

    if (backing && hrr_backing_ensure_file(backing))
        return backing;
    hrr_backing_release(backing);
    errno = backing ? ENOMEM : EINVAL;
    return NULL;
}

int hrr_dmabuf_export(struct hrr_kfd_export_dmabuf *request)
{
    struct hrr_backing *backing = share(request->handle);

    if (!backing)
        return errno;
    request->descriptor =
        fcntl(backing->descriptor, request->flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
    hrr_backing_release(backing);
    return request->descriptor < 0 ? EMFILE : 0;
}

int hrr_dmabuf_describe(struct kfd_ioctl_get_dmabuf_info_args *request)
{
    struct hrr_backing *backing = hrr_backing_import((int)request->dmabuf_fd);

    if (!backing)
        return EINVAL;

    const struct hrr_backing_label *label = backing->label;
    uint32_t size = (uint32_t)hrr_lesser(label->metadata_size, sizeof(label->metadata));
    bool fits = size <= request->metadata_size;
    if (fits && size > 0)
        memcpy(hrr_host_pointer(request->metadata_ptr), label->metadata, size);
    request->size = backing->size;
    request->metadata_size = size;
    request->gpu_id = label->gpu_id;
    request->flags = label->flags;
    hrr_backing_release(backing);
    return fits ? 0 : EINVAL;
}

int hrr_dmabuf_import(struct kfd_ioctl_import_dmabuf_args *request)
{
    struct hrr_backing *backing = hrr_backing_import((int)request->dmabuf_fd);
    int failure = backing ? hrr_block_adopt(backing, request->va_addr, &request->handle) : EINVAL;

    hrr_backing_release(backing);
    return failure;
}

int hrr_ipc_export(struct hrr_kfd_ipc_export *request)
{
    struct hrr_backing *backing = share(request->handle);

    if (!backing)
        return errno;
    backing->label->ipc_flags = request->flags;
    request->ticket = (struct hrr_kfd_ipc_ticket){(uint32_t)getpid(), (uint32_t)backing->descriptor,
                                                  backing->inode};
    hrr_backing_release(backing);
    return 0;
}

/* Once the memory is freed, the descriptor may be another file's, which we must not open. */
static struct hrr_backing *redeem(const struct hrr_kfd_ipc_ticket *ticket)
{
    char path[64];
    struct stat file;

    snprintf(path, sizeof(path), "/proc/%u/fd/%u", ticket->process, ticket->descriptor);
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_ino != ticket->inode)
        return NULL;

    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;

    struct hrr_backing *backing = hrr_backing_import(descriptor);
    close(descriptor);
    return backing;
}

int hrr_ipc_import(struct hrr_kfd_ipc_import *request)
{
    struct hrr_backing *backing = redeem(&request->ticket);
    int failure = backing ? hrr_block_adopt(backing, request->address, &request->handle) : EINVAL;

    if (!failure) {
        request->mmap_offset = hrr_block_mmap_offset(request->handle);
        request->flags = backing->label->ipc_flags;
    }
    hrr_backing_release(backing);
    return failure;
}
