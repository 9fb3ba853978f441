option(SHEAF_FUZZ "Build the libFuzzer targets, with clang (see scripts/fuzz.sh)" OFF)
if(NOT SHEAF_FUZZ)
  return()
endif()

add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

# Only the code that the parsers need, and on one thread, so that a run can be repeated.
set(solver ${PROJECT_SOURCE_DIR}/solver)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${solver}/formats/*.c ${solver}/problem/*.c
     ${solver}/model/*.c)
add_library(sheaf_fuzzed STATIC ${sources} ${solver}/support/error.c
            ${solver}/support/number_text.cpp ../formats/samples.c fuzzing.c)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
target_include_directories(sheaf_fuzzed PUBLIC .. ${solver} ${solver}/include
                           ${PROJECT_BINARY_DIR}/solver)
target_compile_definitions(sheaf_fuzzed PUBLIC SHEAF_VERSION="${PROJECT_VERSION}")
target_link_libraries(sheaf_fuzzed PUBLIC ZLIB::ZLIB BZip2::BZip2 m)

add_custom_target(fuzzers)
function(sheaf_fuzzer name)
  add_executable(fuzz_${name} ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE sheaf_fuzzed)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

sheaf_fuzzer(bal fuzz_file.c)
sheaf_fuzzer(bundler fuzz_file.c)
sheaf_fuzzer(colmap_binary fuzz_colmap.c)
sheaf_fuzzer(colmap_text fuzz_colmap.c)
target_compile_definitions(fuzz_bundler PRIVATE FUZZ_BUNDLER)
target_compile_definitions(fuzz_colmap_text PRIVATE FUZZ_TEXT)

if(SHEAF_HARNESS)
  set(harness ${PROJECT_SOURCE_DIR}/harness)
  pkg_check_modules(FUZZED_LIBRARIES REQUIRED IMPORTED_TARGET jansson inih libcrypto)
  set(common clock files hash memory message text)
  list(TRANSFORM common REPLACE ".+" "${harness}/common/\\0.c")
  target_sources(sheaf_fuzzed PRIVATE ${common} ${harness}/datasets/content_hash.c)
  target_include_directories(sheaf_fuzzed PUBLIC ${harness})
  target_link_libraries(sheaf_fuzzed PUBLIC PkgConfig::FUZZED_LIBRARIES)

  sheaf_fuzzer(cache fuzz_cache.c)

  set(readers common/json common/select common/suggestion compare/gate compare/judge compare/pairs
      datasets/best_costs datasets/catalog datasets/preparation datasets/table peers/adapter
      report/csv report/document report/escape report/folder report/measures report/placement
      report/pool report/run report/study report/trouble runlog/plain_camera stats/estimates
      stats/two_samples sweep/words)
  list(APPEND readers datasets/recipe_reading datasets/shapes)
  list(TRANSFORM readers REPLACE ".+" "${harness}/\\0.c")
  set(embedded ${PROJECT_BINARY_DIR}/harness/embedded)
  file(GLOB more ${harness}/sweep/plan*.c ${solver}/options/*.c ${embedded}/*_TABLE.c
       ${embedded}/PLAN_*.c ${embedded}/shipped_plans.c)
  target_sources(sheaf_fuzzed PRIVATE ${readers} ${more})
  sheaf_fuzzer(plan fuzz_plan.c)
  sheaf_fuzzer(run_log fuzz_run_log.c)
endif()
