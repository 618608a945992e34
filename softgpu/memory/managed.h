/* Managed memory: host pages that GPUs reach at the same address, and the advice given on them. */
#pragma once

#include "softgpu/agent.h"

/* Pages never move, but a program may ask where it last sent them. */
bool hrr_managed_note_prefetch(uint64_t address, uint64_t size, struct hrr_agent *agent);

/* Drops the advice on pages that are being freed. */
void hrr_managed_forget(uint64_t address, uint64_t size);
