/* Measures the gate's error rates by replaying it on samples recorded from one build. */
#pragma once

#include "compare/gate.h"

typedef struct Calibration {
  size_t trials;
  size_t cell_count; /* of each simulated plan, taken from the recorded ones in turn; 0: as many */
} Calibration;

/* Prints the rates. `sound` tells whether they keep to 1 false alarm and 5 misses in 100. */
bool calibrate(const Folder *recorded, Gate gate, Calibration calibration, bool *sound,
               sheaf_error *error);
