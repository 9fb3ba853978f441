sheaf_test(solver_operators operators.c BACKENDS)
