# The CUDA back end: its own sources, and the kernels and passes compiled as CUDA C++.
if(SHEAF_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT SHEAF_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Sheaf is built without CUDA")
  target_sources(sheaf_core PRIVATE backend/cuda/absent.c)
  return()
endif()

# This machine's GPU if it has one; else code for Hopper, and PTX for all cards since Turing.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE found ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${found}")
  string(REPLACE "." "" found "${found}")
  list(REMOVE_DUPLICATES found)
  if(NOT found)
    set(found 75-virtual 90-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${found}" CACHE STRING "CUDA architectures" FORCE)
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
target_compile_definitions(sheaf_internal INTERFACE SHEAF_HAS_CUDA)
target_link_libraries(sheaf_internal INTERFACE $<LINK_ONLY:CUDA::cudart_static>)

# Writes one source that includes the given files, since nvcc is slow to start.
function(sheaf_cuda_unit name definitions)
  set(text "#define KERNEL_TARGET cuda\n${definitions}")
  foreach(file IN LISTS ARGN)
    string(APPEND text "#include \"${file}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "${text}" @ONLY)
  target_sources(sheaf_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
endfunction()

file(GLOB cuda_sources CONFIGURE_DEPENDS backend/cuda/*.cu)
file(GLOB device_passes CONFIGURE_DEPENDS backend/cuda/*_passes.cuh)
add_library(sheaf_cuda OBJECT ${cuda_sources})
sheaf_cuda_unit(kernels "" ${kernels})
foreach(variant RANGE 3)
  sheaf_cuda_unit(passes_${variant} "#define KERNEL_VARIANT ${variant}\n" ${passes} ${device_passes})
endforeach()
target_link_libraries(sheaf_cuda PRIVATE sheaf_internal)
set_source_files_properties(backend/cuda/libraries.cu PROPERTIES COMPILE_DEFINITIONS
                            SHEAF_TOOLKIT_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
set_target_properties(sheaf_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
# Not every variant uses every inline function (177).
target_compile_options(sheaf_cuda PRIVATE -Xcompiler=-Wall,-Wextra -diag-suppress=177
                       "$<$<BOOL:${SHEAF_WERROR}>:--Werror=all-warnings>")
target_sources(sheaf_core PRIVATE $<TARGET_OBJECTS:sheaf_cuda>)
