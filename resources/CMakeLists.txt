cagtp_library(resources indian_pines.cpp)

# The assembler looks for embedded files on the include path. ccache cannot see that they changed.
set(scenes ${CMAKE_CURRENT_SOURCE_DIR}/scenes)
target_include_directories(cagtp_resources PRIVATE ${scenes})
set_target_properties(cagtp_resources PROPERTIES CXX_COMPILER_LAUNCHER "")
set_source_files_properties(indian_pines.cpp PROPERTIES
  OBJECT_DEPENDS "${scenes}/indian_pines.zst;${scenes}/indian_pines_truth.zst")
