/*
 * An archive that --isolate made of touched pages checks only what its kernel wrote. A replacement
 * may write elsewhere too, so the archive notes what it checks, and replay watches the rest.
 */
#pragma once

#include "archive/writer.h"
#include "playback/tools/pieces.h"

/* For the archive that is being made of a snapshot which has ended. */
void hrr_strays_note(const struct hrr_snapshot *snapshot, struct hrr_writer *writer);

/* Whether this replay runs a replacement in such an archive. */
bool hrr_strays_are_possible(const struct hrr_replay *replay);

/* Reports the first change, in a snapshot that has ended, that the archive does not check. */
bool hrr_strays_check(const struct hrr_snapshot *snapshot);
