/* The driver's interface: Linux's header, and the few requests that Debian 12's copy lacks. */
#pragma once

#include <linux/kfd_ioctl.h>

/* ROCr offers the virtual memory API from this version on. */
#define HRR_KFD_MINOR_VERSION 15

/* The last two exist only in AMD's own build of the driver. Up to ROCm 6.4, IPC needs them. */
#define HRR_KFD_EXPORT_DMABUF AMDKFD_IOWR(0x24, struct hrr_kfd_export_dmabuf)
#define HRR_KFD_IPC_IMPORT AMDKFD_IOWR(0x80, struct hrr_kfd_ipc_import)
#define HRR_KFD_IPC_EXPORT AMDKFD_IOWR(0x81, struct hrr_kfd_ipc_export)

struct hrr_kfd_export_dmabuf {
    __u64 handle;
    __u32 flags;
    __s32 descriptor;
};

/* Its 16 bytes are the driver's to fill. */
struct hrr_kfd_ipc_ticket {
    __u32 process;
    __u32 descriptor;
    __u64 inode;
};

struct hrr_kfd_ipc_export {
    __u64 handle;
    struct hrr_kfd_ipc_ticket ticket;
    __u32 gpu_id;
    __u32 flags;
};

struct hrr_kfd_ipc_import {
    __u64 handle;
    __u64 address;
    __u64 mmap_offset;
    struct hrr_kfd_ipc_ticket ticket;
    __u32 gpu_id;
    __u32 flags;
};
