# cagtp_public_headers(TARGET HEADER...) gives a target's users <cagtp/NAME> for each header, and
# nothing outside cagtp/. The project's headers that these may include, whatever is defined, are
# copied below cagtp/ with their includes rewritten to match. An install takes the same copies.
function(cagtp_public_headers target)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  set(waiting ${ARGN})
  set(found ${ARGN})
  set(copies "")
  while(waiting)
    list(POP_FRONT waiting header)
    if(header IN_LIST ARGN)
      cmake_path(GET header FILENAME name)
      file(CONFIGURE OUTPUT ${root}/cagtp/${name} CONTENT "#pragma once\n\n#include <cagtp/${header}>\n")
      list(APPEND copies ${root}/cagtp/${name})
    endif()
    file(READ ${PROJECT_SOURCE_DIR}/${header} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})

    string(REGEX MATCHALL "\n#include \"[^\"]+" includes "${text}")
    list(TRANSFORM includes REPLACE "^\n#include \"" "")
    list(REMOVE_ITEM includes ${found})
    list(APPEND found ${includes})
    list(APPEND waiting ${includes})

    string(REGEX REPLACE "\n#include \"([^\"]+)\"" "\n#include <cagtp/\\1>" text "${text}")
    file(CONFIGURE OUTPUT ${root}/cagtp/${header} CONTENT "@text@" @ONLY)
    list(APPEND copies ${root}/cagtp/${header})
  endwhile()

  file(GLOB_RECURSE stale ${root}/*)
  list(REMOVE_ITEM stale ${copies})
  if(stale)
    file(REMOVE ${stale})
  endif()

  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${root}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(CAGTP_INSTALL)
    install(DIRECTORY ${root}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endfunction()
