# Compiles the passes in each variant, for any CPU and for those with AVX2.
set_source_files_properties(${passes} PROPERTIES LANGUAGE CXX) # see doubles.h
function(sheaf_cpu_passes target)
  foreach(variant RANGE 3)
    set(library sheaf_${target}_${variant})
    add_library(${library} OBJECT ${passes})
    target_link_libraries(${library} PRIVATE sheaf_internal)
    target_compile_definitions(${library} PRIVATE KERNEL_TARGET=${target} KERNEL_VARIANT=${variant})
    # Vectors pass between inlined functions only, so their calling convention does not matter.
    target_compile_options(${library} PRIVATE -fno-math-errno -fno-trapping-math -Wno-psabi ${ARGN})
    target_sources(sheaf_core PRIVATE $<TARGET_OBJECTS:${library}>)
  endforeach()
endfunction()

separate_arguments(plain_flags UNIX_COMMAND "${SHEAF_PLAIN_PASS_FLAGS}")
sheaf_cpu_passes(cpu ${plain_flags})
if(SHEAF_AVX2 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(sheaf_internal INTERFACE SHEAF_HAS_AVX2)
  sheaf_cpu_passes(avx2 -mavx2 -mfma -ffp-contract=fast)
endif()
