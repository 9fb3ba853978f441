sheaf_test(stored_views views.c BACKENDS)
sheaf_test(stored_cgnr cgnr.c BACKENDS)
sheaf_test(stored_solves solves.c BACKENDS)
sheaf_test(stored_real_problems real_problems.c BACKENDS)
set_tests_properties(stored_real_problems.cpu PROPERTIES LABELS slow)

# Not a test: it times the transposed products.
add_executable(time_transposed_products EXCLUDE_FROM_ALL time_transposed_products.c)
target_link_libraries(time_transposed_products PRIVATE sheaf_core)
