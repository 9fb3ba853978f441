if(NOT SHEAF_HARNESS)
  return()
endif()
add_library(sheaf_test_sweeps STATIC sweeps.c)
# tests/report defines sheaf_test_logs.
target_link_libraries(sheaf_test_sweeps PUBLIC sheaf_test_logs)
foreach(part plans running kills peers builds fixtures)
  sheaf_test(sweep_${part} ${part}.c LIBRARIES sheaf_test_sweeps)
endforeach()

sheaf_test_command(sweep_slurm ${PROJECT_SOURCE_DIR}/scripts/local-slurm.sh
                   ${CMAKE_CURRENT_SOURCE_DIR}/slurm.sh)
set_tests_properties(sweep_slurm PROPERTIES LABELS slow)
