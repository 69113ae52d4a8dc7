# cagtp_sources(VARIABLE [EXCEPT regex...] [NEED_CUDA regex...]) lists the .cpp and .cu files of
# this folder and those below it.
function(cagtp_sources result)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCEPT;NEED_CUDA")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  if(NOT CAGTP_HAS_CUDA)
    list(APPEND arg_EXCEPT ${arg_NEED_CUDA})
  endif()
  foreach(pattern IN LISTS arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${pattern})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# A target's .cpp files of one folder are compiled as one unit, which reads their headers once. So
# names in their anonymous namespaces must differ. A file with options of its own stays apart.
# Without a toolkit a .cu file is plain C++, and its tasks have their CPU bodies only.
function(cagtp_arrange_sources target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "\\.cpp$")
      cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE folder)
      cmake_path(GET folder PARENT_PATH folder)
      cmake_path(GET folder FILENAME folder)
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    elseif(source MATCHES "\\.cu$" AND NOT CAGTP_HAS_CUDA)
      set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
    endif()
  endforeach()
endfunction()

# The project's include root, definitions and warnings, for any target. None passes to its users.
function(cagtp_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_definitions(${target} PRIVATE CAGTP_VERSION="${PROJECT_VERSION}"
                             $<$<BOOL:${CAGTP_HAS_CUDA}>:CAGTP_HAS_CUDA>)
  # Designated initialisers leave the other fields at their defaults on purpose.
  set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(CAGTP_WERROR)
    list(APPEND warnings -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
  list(JOIN warnings "," joined)
  # In a unit of several files, GCC takes each for a header when it checks their linkage.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic;-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>"
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${joined}>")

  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CAGTP_UNITY} UNITY_BUILD_MODE GROUP)
  # Deferred to the end of the target's folder, since its subfolders may still add sources.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL cagtp_arrange_sources ${target})")
endfunction()

# cagtp_library(NAME SOURCE...) makes the static library cagtp_NAME, also called cagtp::NAME.
function(cagtp_library name)
  add_library(cagtp_${name} STATIC ${ARGN})
  add_library(cagtp::${name} ALIAS cagtp_${name})
  set_target_properties(cagtp_${name} PROPERTIES EXPORT_NAME ${name})
  cagtp_configure(cagtp_${name})
endfunction()
