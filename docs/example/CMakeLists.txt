cmake_minimum_required(VERSION 3.22)
project(SheafExample LANGUAGES C)

set(SHEAF_GIT_URL "" CACHE STRING "Build Sheaf from this repository instead of finding it")
set(SHEAF_GIT_TAG main CACHE STRING "The branch, tag or commit to build")
if(SHEAF_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Sheaf GIT_REPOSITORY ${SHEAF_GIT_URL} GIT_TAG ${SHEAF_GIT_TAG})
  FetchContent_MakeAvailable(Sheaf)
else()
  find_package(Sheaf 0.1 REQUIRED)
endif()

add_executable(example example.c)
target_link_libraries(example PRIVATE Sheaf::sheaf)

add_executable(example_static example.c)
target_link_libraries(example_static PRIVATE Sheaf::sheaf_static)
