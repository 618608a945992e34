/*
 * Events, on which threads sleep in the driver. Most belong to a signal: after changing it, the GPU
 * writes to the event's slot in a page of mailboxes, and sends an interrupt.
 */
#pragma once

#include "softgpu/memory/backing.h"

#include <linux/kfd_ioctl.h>

/* Takes a reference. It must come before any signal's event, and only once. */
bool hrr_events_set_page(struct hrr_backing *page);

/* These return 0 or an errno. */
int hrr_event_create(bool is_for_signal, bool resets_itself, uint32_t *id);
int hrr_event_destroy(uint32_t id);
int hrr_event_set(uint32_t id);
int hrr_event_reset(uint32_t id);
int hrr_events_wait(struct kfd_ioctl_wait_events_args *request);

/* Sets each event whose mailbox has been written. */
void hrr_events_interrupt(void);
