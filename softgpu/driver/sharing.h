/*
 * Memory that goes to another process, or to libdrm. A dma-buf is the file that holds a backing.
 * Functions give 0 or an errno.
 */
#pragma once

#include "softgpu/driver/kfd.h"

int hrr_dmabuf_export(struct hrr_kfd_export_dmabuf *request);
int hrr_dmabuf_describe(struct kfd_ioctl_get_dmabuf_info_args *request);
int hrr_dmabuf_import(struct kfd_ioctl_import_dmabuf_args *request);

/* A ticket is good while its process keeps the memory, for that user's processes. */
int hrr_ipc_export(struct hrr_kfd_ipc_export *request);
int hrr_ipc_import(struct hrr_kfd_ipc_import *request);
