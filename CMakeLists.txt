cmake_minimum_required(VERSION 3.22)
project(Sheaf VERSION 0.1.0 DESCRIPTION "Bundle adjustment on the GPU and the CPU" LANGUAGES C CXX)

option(SHEAF_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(SHEAF_HARNESS "Build the sheaf program" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_CERES "Build sheaf-ceres if Ceres Solver is found" ON)
option(SHEAF_TESTS "Build the tests if cmocka is found" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_INSTALL "Add the rules to install and package" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-Wno-sign-conversion;-Wformat=2>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>"
  "$<$<AND:$<BOOL:${SHEAF_WERROR}>,$<COMPILE_LANGUAGE:C,CXX>>:-Werror>")

find_package(PkgConfig REQUIRED)

add_subdirectory(solver)
if(SHEAF_HARNESS)
  add_subdirectory(harness)
endif()
if(SHEAF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
