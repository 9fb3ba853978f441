/* S formed at each step, in place of the Jacobian's products. */
#pragma once

#include "linear/system.h"

/* Makes it the system's product. */
void explicit_schur_create(System *system);
/* After system_linearize. The system's blocks become the diagonal blocks of this S. */
void explicit_schur_form(System *system);
