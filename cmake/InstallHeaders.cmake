# Installs <cagtp/pool.hpp> and the project's headers that it may include, whatever is defined.
# It runs at install time, so the set cannot fall behind the sources.
function(cagtp_install_headers root destination)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
  set(public engine/pool/include/cagtp/pool.hpp)
  file(INSTALL "${root}/${public}" DESTINATION "${destination}")

  set(waiting ${public})
  set(found "")
  while(waiting)
    list(POP_FRONT waiting header)
    file(STRINGS "${root}/${header}" includes REGEX "^#include \"" ENCODING UTF-8)
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(REMOVE_ITEM includes ${found})
    list(APPEND found ${includes})
    list(APPEND waiting ${includes})
  endwhile()

  foreach(header IN LISTS found)
    cmake_path(GET header PARENT_PATH folder)
    file(INSTALL "${root}/${header}" DESTINATION "${destination}/${folder}")
  endforeach()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
