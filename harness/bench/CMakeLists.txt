# Unlike the rest of the harness, the benchmarks reach into the library, for its kernels.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark was not found: sheaf-bench is not built")
  return()
endif()
add_executable(sheaf-bench main.cpp subjects.c)
target_link_libraries(sheaf-bench PRIVATE sheaf_harness sheaf_core benchmark::benchmark)
set_target_properties(sheaf-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
