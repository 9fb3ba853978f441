/* M = B, the diagonal blocks of F'F with their damping; under cgnr, those of E'E too. The power
 * series builds on it. */
#pragma once

#include "preconditioners/preconditioner.h"

C_LINKAGE const Preconditioner jacobi_preconditioner;
