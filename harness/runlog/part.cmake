# What a run log says of this build. The commit is looked up at every build.
set(SHEAF_COMMIT "" CACHE STRING "The commit that run logs name, for a tree without git")
set(commit_file ${CMAKE_CURRENT_BINARY_DIR}/embedded/commit.c)
add_custom_target(sheaf_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_file}
          -DCOMMIT=${SHEAF_COMMIT} -P ${CMAKE_CURRENT_LIST_DIR}/commit.cmake
  BYPRODUCTS ${commit_file} VERBATIM)
add_dependencies(sheaf_harness sheaf_commit)
target_sources(sheaf_harness PRIVATE ${commit_file})

string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
set(flags "${CMAKE_BUILD_TYPE}; ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
string(APPEND flags " ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}")
string(APPEND flags "; C++ ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
                    " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
if(CMAKE_CUDA_COMPILER_VERSION)
  string(APPEND flags "; nvcc ${CMAKE_CUDA_COMPILER_VERSION} ${CMAKE_CUDA_FLAGS}"
                      " ${CMAKE_CUDA_FLAGS_${type}} for ${CMAKE_CUDA_ARCHITECTURES}")
endif()
string(REGEX REPLACE " +" " " flags "${flags}")
sheaf_embed_text(BUILD_FLAGS "${flags}")

find_package(Threads REQUIRED)
target_link_libraries(sheaf_harness PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
