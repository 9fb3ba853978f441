foreach(name operators matrix handles scenes sharing fused staging packing locality pose_order
        folding near_points overshooting properties choices references)
  sheaf_test(solver_${name} ${name}.c BACKENDS)
endforeach()
sheaf_test(solver_models models.c)
sheaf_test(solver_options options.c)
sheaf_test(solver_memory memory.c LIBRARIES sheaf_allocation_faults BACKENDS)
set_tests_properties(solver_references.cpu PROPERTIES LABELS slow)
