cagtp_test(library_docs SOURCES docs_test.cpp LIBRARIES cagtp::trace)
target_compile_definitions(test_library_docs PRIVATE
  CAGTP_DOCS="${PROJECT_SOURCE_DIR}/docs" CAGTP_QUADTREE="$<TARGET_FILE:example_quadtree>")
add_dependencies(test_library_docs example_quadtree)

find_package(Git REQUIRED)
file(CONFIGURE OUTPUT settings.cmake @ONLY CONTENT [=[
set(source [[@PROJECT_SOURCE_DIR@]])
set(build [[@PROJECT_BINARY_DIR@]])
set(scratch [[@CMAKE_CURRENT_BINARY_DIR@]])
set(generator [[@CMAKE_GENERATOR@]])
set(cxx_compiler [[@CMAKE_CXX_COMPILER@]])
set(cxx_flags [[@CMAKE_CXX_FLAGS@]])
set(cuda_compiler [[@CMAKE_CUDA_COMPILER@]])
set(architectures [[@CMAKE_CUDA_ARCHITECTURES@]])
set(toolkit [[@CUDAToolkit_BIN_DIR@/..]])
set(ccache [[@CAGTP_CCACHE@]])
set(git [[@GIT_EXECUTABLE@]])
]=])

set(routes fetched_and_installed_without_cuda)
if(CAGTP_HAS_CUDA)
  list(APPEND routes fetched_with_cuda)
endif()
if(CAGTP_PROGRAMS)
  list(APPEND routes fetched_experiment)
  if(CAGTP_INSTALL)
    list(APPEND routes installed_experiment)
  endif()
endif()
if(CAGTP_INSTALL)
  list(APPEND routes installed_for_cxx)
  if(CAGTP_HAS_CUDA)
    list(APPEND routes installed_for_cuda)
  endif()
endif()

foreach(route IN LISTS routes)
  add_test(NAME library.${route}
           COMMAND ${CMAKE_COMMAND} -DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake
                   -DROUTE=${route} -P ${CMAKE_CURRENT_SOURCE_DIR}/adopt.cmake)
  # Each compiles on all cores. With nothing cached, a fetched route compiles the whole library.
  set_tests_properties(library.${route} PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
endforeach()

add_test(NAME library.layers
         COMMAND ${CMAKE_COMMAND} -DCHECK=${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
                 -DWORK=${CMAKE_CURRENT_BINARY_DIR}/layers -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)
