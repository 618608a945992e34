/* The verdicts, for people, for programs and for CI. */
#pragma once

#include "common/buffer.h"
#include "matrix/runner/matrix.h"

typedef void hrr_matrix_reporter(struct hrr_buffer *out, const struct hrr_matrix *matrix);

hrr_matrix_reporter hrr_matrix_report_text;
hrr_matrix_reporter hrr_matrix_report_json;
hrr_matrix_reporter hrr_matrix_report_junit;
