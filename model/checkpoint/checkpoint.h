/*
 * A checkpoint is an ordinary run of calls that rebuilds a process's state on its GPUs: the steps
 * of an inventory, and then uploads of what memory holds. So every reader works on it unchanged.
 */
#pragma once

#include "model/checkpoint/globals.h"

/* Writes all that is alive. With no `gpu`, the contents of memory are left out. */
void hrr_checkpoint_write(struct hrr_script *script, struct hrr_inventory *inventory,
                          const struct hrr_gpu_access *gpu);

/* The parts of that, in their order, for a checkpoint of some objects. They have been swept. */
void hrr_checkpoint_objects(struct hrr_script *script, const struct hrr_inventory *inventory);
void hrr_checkpoint_contents(struct hrr_script *script, const struct hrr_object *object,
                             const struct hrr_gpu_access *gpu);
void hrr_checkpoint_wait(struct hrr_script *script, int device);

/* Tells the archive's readers, in `text`, that it starts with a checkpoint. */
void hrr_checkpoint_note(struct hrr_writer *writer, const char *text);

/*
 * Tells them of state that it lacks, which makes a later mismatch inconclusive. Returns false if
 * `process`, whose notes the writer has, says so already.
 */
bool hrr_checkpoint_note_gap(struct hrr_writer *writer, const struct hrr_process *process,
                             const char *what);
