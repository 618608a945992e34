/* --replace-kernel NAME=FILE. */
#pragma once

#include "playback/engine/code/store.h"

/* Reads the files, and checks them against the recorded kernels. */
bool hrr_code_plan_replacements(struct hrr_code *code, struct hrr_error *error);
