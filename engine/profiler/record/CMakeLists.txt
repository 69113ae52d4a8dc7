# What a recorded process and `cagtp record` both need.
cagtp_library(record_link link.cpp wire.cpp)
target_link_libraries(cagtp_record_link PUBLIC cagtp::trace)

cagtp_sources(sources EXCEPT ^inject/ ^link.cpp ^wire.cpp)
cagtp_library(recorder ${sources})
target_link_libraries(cagtp_recorder PUBLIC cagtp::record_link
  PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

if(TARGET cagtp_cupti_headers)
  add_library(cagtp_record MODULE
    inject/agent.cpp inject/boards.cpp inject/gpu.cpp inject/nvtx.cpp inject/payload.cpp)
  cagtp_configure(cagtp_record)
  target_link_libraries(cagtp_record PRIVATE
    cagtp::record_link cagtp::cupti cagtp_cupti_headers fmt::fmt Threads::Threads)
  # The program may hold another copy of our libraries, and our threads outlive a dlclose.
  target_link_options(cagtp_record PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map LINKER:-z,nodelete
    LINKER:--no-undefined)
  set_target_properties(cagtp_record PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  if(CAGTP_INSTALL)
    install(TARGETS cagtp_record
            LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/cagtp COMPONENT programs OPTIONAL)
  endif()
endif()
