cmake_minimum_required(VERSION 3.25)
project(cagtp VERSION 0.1.0 DESCRIPTION "A CPU-assisted GPU thread pool and its profiler"
        LANGUAGES C CXX)

# As another project's dependency, only the pool library is built.
option(CAGTP_PROGRAMS "Build cagtp, its experiments and the data readers" ${PROJECT_IS_TOP_LEVEL})
option(CAGTP_STUDIO "Build cagtp-studio (needs Qt 6)" ${CAGTP_PROGRAMS})
option(CAGTP_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(CAGTP_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(CAGTP_CUDA "Use the CUDA toolkit where there is one" ON)
option(CAGTP_GDAL "Read and write ENVI, GeoTIFF and other rasters where GDAL is found" ON)
option(CAGTP_FUZZ "Build the fuzzer, and everything with sanitizers (needs Clang)" OFF)
option(CAGTP_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Cuda.cmake)
include(cmake/Targets.cmake)

if(CAGTP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(engine/trace)
add_subdirectory(kernels)
add_subdirectory(engine/runtime)
add_subdirectory(engine/pool)

if(CAGTP_PROGRAMS)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
  add_subdirectory(resources)
  add_subdirectory(engine/data)
  add_subdirectory(engine/launches)
  add_subdirectory(engine/experiments)
  if(CAGTP_STUDIO)
    add_subdirectory(ui)
  endif()
  add_subdirectory(app)
endif()

if(CAGTP_INSTALL)
  include(cmake/Install.cmake)
endif()

if(CAGTP_TESTS)
  enable_testing()
  add_subdirectory(docs/examples)
  add_subdirectory(tests)
endif()
