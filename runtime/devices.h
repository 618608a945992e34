/* The devices that the runtime shows, and which of them the program has given work. */
#pragma once

#include "common/code_object/target.h"

/* Asks the runtime, and notes each. Runs once, before any other function here. */
void hrr_devices_discover(void);

/* Its processor is "" if there is no such device. */
const struct hrr_target *hrr_devices_target(int device);

/* The calling thread's device, or `otherwise` if the runtime does not say. */
int hrr_devices_current(int otherwise);

/*
 * Adds a device to those in use, a list that only grows. A stream runs its kernels on the device
 * that was current when it was made, so code is stored for all of these. False if there is none.
 */
bool hrr_devices_use(int device);
size_t hrr_devices_used_count(void);
int hrr_devices_used_at(size_t index);

void hrr_devices_after_fork(void);
