# What a recorded process and `cagtp record` both need.
set(shared block_ends.cpp gate.cpp link.cpp options.cpp wire.cpp)
cagtp_library(record_link ${shared})
target_link_libraries(cagtp_record_link PUBLIC cagtp::trace cagtp::argument_lists)

cagtp_sources(sources EXCEPT ^inject/)
list(REMOVE_ITEM sources ${shared})
cagtp_library(recorder ${sources})
target_link_libraries(cagtp_recorder PUBLIC cagtp::record_link
  PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

file(READ sitecustomize.py script)
file(CONFIGURE OUTPUT sitecustomize.inc CONTENT "R\"script(@script@)script\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sitecustomize.py)
target_include_directories(cagtp_recorder PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(TARGET cagtp_cupti_headers)
  add_subdirectory(inject)
endif()
