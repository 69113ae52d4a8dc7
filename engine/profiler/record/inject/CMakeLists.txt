cagtp_sources(sources EXCEPT ^blocks/ ^no_blocks)
add_library(cagtp_record MODULE ${sources})
cagtp_configure(cagtp_record)
target_link_libraries(cagtp_record PRIVATE
  cagtp::record_link cagtp::cupti cagtp_cupti_headers fmt::fmt Threads::Threads)
# The program may hold another copy of our libraries, and our threads outlive a dlclose.
target_link_options(cagtp_record PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete
  LINKER:--no-undefined)
set_target_properties(cagtp_record PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
if(CAGTP_INSTALL)
  install(TARGETS cagtp_record
          LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/cagtp COMPONENT programs OPTIONAL)
endif()

# elfutils is loaded only for a native stack.
find_path(CAGTP_LIBDW_INCLUDE elfutils/libdwfl.h REQUIRED)
target_include_directories(cagtp_record SYSTEM PRIVATE ${CAGTP_LIBDW_INCLUDE})

# The Compute Sanitizer's API is in the toolkit, or in NVIDIA's wheel, which ./run unpacks.
file(GLOB wheel ${PROJECT_BINARY_DIR}/sanitizer/nvidia/* ${PROJECT_BINARY_DIR}/sanitizer/nvidia/*/compute-sanitizer)
find_path(CAGTP_SANITIZER_INCLUDE sanitizer_patching.h
          HINTS ${CUDAToolkit_BIN_DIR}/../compute-sanitizer ${CUDAToolkit_INCLUDE_DIRS} ${wheel}
          PATH_SUFFIXES include)
if(NOT CAGTP_SANITIZER_INCLUDE)
  message(STATUS "Building without record --blocks: the Compute Sanitizer's API was not found")
  target_sources(cagtp_record PRIVATE no_blocks.cpp)
  return()
endif()

set(patch ${CMAKE_CURRENT_BINARY_DIR}/patch.fatbin)
add_custom_command(OUTPUT ${patch}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin --compile-as-tools-patch -arch=all -std=c++17
          -Wno-deprecated-gpu-targets -I${CAGTP_SANITIZER_INCLUDE} -I${PROJECT_SOURCE_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/blocks/patch.cu -o ${patch}
  DEPENDS blocks/patch.cu ../block_row.hpp VERBATIM)
file(GLOB blocks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} blocks/*.cpp)
target_sources(cagtp_record PRIVATE ${blocks} ${patch})
target_include_directories(cagtp_record SYSTEM PRIVATE ${CAGTP_SANITIZER_INCLUDE})
cmake_path(GET CAGTP_SANITIZER_INCLUDE PARENT_PATH folder)
set_source_files_properties(blocks/sanitizer.cpp PROPERTIES OBJECT_DEPENDS ${patch}
  COMPILE_DEFINITIONS "CAGTP_PATCH_FILE=\"${patch}\";CAGTP_SANITIZER_FOLDER=\"${folder}\"")
