# Fails if a file under SOURCE includes one that its layer may not use. Every build runs it:
#   cmake -DSOURCE=FOLDER -P CheckLayers.cmake
cmake_minimum_required(VERSION 3.25)

# Lowest first. A layer may use those before it, unless it has a list of its own below.
set(layers
  engine/base engine/trace engine/profiler kernels engine/runtime engine/pool engine/launches
  resources engine/data engine/datasets engine/harness engine/algorithms engine/service
  engine/experiments ui app)
set(kernels_uses "")
# The pool library is built and installed without the profiler.
set(engine/runtime_uses engine/base engine/trace kernels)
set(engine/pool_uses ${engine/runtime_uses} engine/runtime)
# The window never touches CUDA.
set(engine/data_uses engine/base engine/trace resources)
set(ui_uses engine/base engine/trace engine/profiler engine/data engine/datasets)

# What a path belongs to. Experiments share code through engine/algorithms, so each is apart.
set(part_pattern "^(engine/experiments/[^/]+/|engine/[^/]+|[^/]+)")

set(faults "")
set(lower "")
foreach(layer IN LISTS layers)
  set(allowed ${lower})
  if(DEFINED ${layer}_uses)
    set(allowed ${${layer}_uses})
  endif()
  list(APPEND lower ${layer})
  file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/${layer}/*.[ch]pp ${SOURCE}/${layer}/*.cu*)
  foreach(file IN LISTS files)
    string(REGEX MATCH ${part_pattern} own ${file})
    file(STRINGS ${SOURCE}/${file} includes ENCODING UTF-8
         REGEX "^ *# *include *(\"[^\"]*/|<(app|engine|kernels|resources|tests|ui)/)")
    list(TRANSFORM includes REPLACE "^[^\"<]*[\"<]([^\">]+).*" "\\1")
    foreach(include IN LISTS includes)
      string(REGEX MATCH ${part_pattern} used ${include})
      if(include MATCHES "\\.\\./" OR NOT (used STREQUAL own OR used IN_LIST allowed))
        string(APPEND faults "  ${file} may not include ${include}\n")
      endif()
    endforeach()
  endforeach()
endforeach()

file(GLOB folders RELATIVE ${SOURCE} ${SOURCE}/engine/*)
list(REMOVE_ITEM folders ${layers})
foreach(folder IN LISTS folders)
  string(APPEND faults "  ${folder} is not a layer\n")
endforeach()

if(faults)
  message(FATAL_ERROR "${faults}Move what both need to a lower layer; cmake/CheckLayers.cmake lists them.")
endif()
