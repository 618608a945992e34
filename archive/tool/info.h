/* A surveyed process, for people and as JSON. */
#pragma once

#include "archive/tool/survey.h"

void hrr_info_text(struct hrr_buffer *out, const struct hrr_survey *survey);
void hrr_info_json(struct hrr_buffer *out, const struct hrr_survey *survey);
