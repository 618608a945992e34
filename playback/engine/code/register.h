/* Does what the recorded program's start-up code did, for the code that the program used. */
#pragma once

#include "playback/engine/code/store.h"

/* Registers each fat binary, with its kernels and variables. */
bool hrr_code_register(struct hrr_code *code, struct hrr_error *error);
