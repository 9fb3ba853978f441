sheaf_test(schur_pairs pairs.c BACKENDS)
sheaf_test(schur_algebra algebra.c BACKENDS)
sheaf_test(schur_complement complement.c BACKENDS)
sheaf_test(schur_real_problems real_problems.c BACKENDS)
