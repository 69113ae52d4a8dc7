# A user's project. FETCH_FROM is a git URL; without it, cagtp must be installed. CUDA_SOURCE is a
# program for nvcc; without it, the project knows only C++. EXPERIMENT is a file for cagtp::experiment.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
if(CUDA_SOURCE)
  enable_language(CUDA)
endif()

function(describe_settings result)
  set(text "")
  foreach(name BUILD_TYPE CXX_FLAGS CXX_FLAGS_RELEASE CXX_STANDARD CXX_EXTENSIONS CUDA_STANDARD
               CXX_COMPILER_LAUNCHER POSITION_INDEPENDENT_CODE RUNTIME_OUTPUT_DIRECTORY)
    string(APPEND text "CMAKE_${name}=${CMAKE_${name}}\n")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

describe_settings(before)
if(FETCH_FROM)
  if(EXPERIMENT)
    set(CAGTP_EXPERIMENT ON)
  endif()
  include(FetchContent)
  FetchContent_Declare(cagtp GIT_REPOSITORY ${FETCH_FROM} GIT_TAG main)
  FetchContent_MakeAvailable(cagtp)
elseif(EXPERIMENT)
  find_package(cagtp 0.3 REQUIRED COMPONENTS experiment)
else()
  find_package(cagtp 0.1 REQUIRED)
endif()
describe_settings(after)

if(NOT before STREQUAL after)
  message(FATAL_ERROR "cagtp changed this project's settings from\n${before}to\n${after}")
endif()
foreach(target cagtp-studio cagtp::ui cagtp::data cagtp::profiler Qt6::Core GTest::gtest
               test_trace example_first_task)
  if(TARGET ${target} AND NOT (EXPERIMENT AND target STREQUAL "cagtp::data"))
    message(FATAL_ERROR "The pool library brought the target ${target} with it.")
  endif()
endforeach()

if(CUDA_SOURCE)
  add_executable(consumer ${CUDA_SOURCE})
else()
  add_executable(consumer main.cpp)
endif()
target_link_libraries(consumer PRIVATE cagtp::pool)

if(EXPERIMENT)
  set_source_files_properties(${EXPERIMENT} PROPERTIES LANGUAGE CXX)
  add_executable(experiment ${EXPERIMENT})
  target_link_libraries(experiment PRIVATE cagtp::experiment)
endif()

file(GENERATE OUTPUT options.txt CONTENT "$<TARGET_PROPERTY:consumer,COMPILE_OPTIONS>"
     CONDITION $<COMPILE_LANGUAGE:CXX>)
file(GENERATE OUTPUT includes.txt CONTENT "$<TARGET_PROPERTY:consumer,INCLUDE_DIRECTORIES>"
     CONDITION $<COMPILE_LANGUAGE:CXX>)
