# The libraries that users link are derived from sheaf_core once it is complete.
cmake_language(DEFER CALL include install.cmake)

option(SHEAF_AVX2 "Also build the CPU passes for AVX2, chosen at run time" ON)
set(SHEAF_PLAIN_PASS_FLAGS "" CACHE STRING "More compiler flags for the CPU passes without AVX2")

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)

# What every part of the library is compiled and linked with.
add_library(sheaf_internal INTERFACE)
target_include_directories(sheaf_internal INTERFACE . include ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(sheaf_internal INTERFACE SHEAF_VERSION="${PROJECT_VERSION}")
target_link_libraries(sheaf_internal INTERFACE OpenMP::OpenMP_C ZLIB::ZLIB BZip2::BZip2 m
                      ${CMAKE_DL_LIBS})
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernels.c)
file(GLOB_RECURSE passes CONFIGURE_DEPENDS *_passes.c)
list(FILTER sources EXCLUDE REGEX "/backend/cuda/[^/]*$|_passes\\.c$")

# Each file in model/distortions defines the function of its name.
file(GLOB distortions CONFIGURE_DEPENDS model/distortions/*.h)
list(TRANSFORM distortions REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
list(TRANSFORM distortions REPLACE ".*/(.+)\\.h$" "DISTORTION(\\1)\n" OUTPUT_VARIABLE rows)
string(JOIN "" includes ${includes})
string(JOIN "" rows ${rows})
file(CONFIGURE OUTPUT distortion_sources.h CONTENT "${includes}" @ONLY)
file(CONFIGURE OUTPUT distortions.def CONTENT "${rows}" @ONLY)

# The whole library with its internal symbols, which the tests reach.
add_library(sheaf_core STATIC ${sources})
target_link_libraries(sheaf_core PUBLIC sheaf_internal)
set_source_files_properties(${kernels} PROPERTIES COMPILE_DEFINITIONS KERNEL_TARGET=cpu)

include(algebra/cholmod.cmake)
include(backend/cpu/variants.cmake)
include(backend/cuda/variants.cmake)
