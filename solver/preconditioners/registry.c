#include "preconditioners/preconditioner.h"

#define PRECONDITIONER(name, solvers) extern const Preconditioner name##_preconditioner;
#include "preconditioners/preconditioners.def"
#undef PRECONDITIONER

const Preconditioner *preconditioner_of(const Settings *settings) {
  static const Preconditioner *const PRECONDITIONERS[] = {
      NULL,
#define PRECONDITIONER(name, solvers) &name##_preconditioner,
#include "preconditioners/preconditioners.def" // NOLINT(readability-duplicate-include)
#undef PRECONDITIONER
  };
  return PRECONDITIONERS[settings->preconditioner];
}
