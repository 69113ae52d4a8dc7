# Without a toolkit a .cu file is plain C++, and its tasks have their CPU bodies only.
function(cagtp_compile_cu_as_cxx target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
endfunction()

# The project's include root and warnings, for any target.
function(cagtp_configure target)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/cagtp>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Designated initialisers leave the other fields at their defaults on purpose.
  set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(CAGTP_WERROR)
    list(APPEND warnings -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
  list(JOIN warnings "," joined)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${joined}>")

  # Deferred to the end of the target's folder, since its subfolders may still add sources.
  if(NOT CAGTP_HAS_CUDA)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL cagtp_compile_cu_as_cxx ${target})")
  endif()
endfunction()

# cagtp_library(NAME SOURCE...) makes the static library cagtp_NAME, also called cagtp::NAME.
function(cagtp_library name)
  add_library(cagtp_${name} STATIC ${ARGN})
  add_library(cagtp::${name} ALIAS cagtp_${name})
  set_target_properties(cagtp_${name} PROPERTIES EXPORT_NAME ${name})
  cagtp_configure(cagtp_${name})
endfunction()
