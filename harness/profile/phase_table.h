#pragma once

#include <sheaf/sheaf.h>

/* Time, bytes and share of the peak for each phase, the longest first. A peak of 0 is unknown. */
void print_phase_table(const sheaf_summary *summary, double peak_bytes_per_second);
