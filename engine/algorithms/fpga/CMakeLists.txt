set(rtl band_window.v cube_cnn.v layer.v layer_lane.v max_pool.v multiplier.v stream_fifo.v
        tanh_table.v)
list(TRANSFORM rtl PREPEND ${PROJECT_SOURCE_DIR}/kernels/fpga/)
set(CAGTP_RTL ${rtl} CACHE INTERNAL "The accelerator's Verilog")

# An installed cagtp synthesises the design from its own copy.
set(verilog "")
foreach(file IN LISTS rtl)
  file(READ ${file} text)
  string(APPEND verilog "${text}")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rtl})
configure_file(verilog.cpp.in verilog.cpp @ONLY)

target_sources(cagtp_algorithms PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/verilog.cpp)

option(CAGTP_FPGA "Simulate the FPGA accelerator where Verilator is installed" ON)
if(CAGTP_FPGA)
  find_package(verilator QUIET)
endif()
if(NOT verilator_FOUND)
  message(STATUS "Building without fpga-sim: CAGTP_FPGA is off, or Verilator was not found")
  target_sources(cagtp_algorithms PRIVATE no_circuit.cpp)
  return()
endif()

# Generated code is not held to the project's warnings, so it is a target of its own.
add_library(cagtp_rtl STATIC)
set_target_properties(cagtp_rtl PROPERTIES SYSTEM ON)
foreach(width IN ITEMS "4;10" "10;25" "20;50")
  list(GET width 0 filter_lanes)
  list(GET width 1 dense_lanes)
  verilate(cagtp_rtl PREFIX Vprobe${filter_lanes} TOP_MODULE probe
    SOURCES ${rtl} ${PROJECT_SOURCE_DIR}/kernels/fpga/simulation/probe.v
    VERILATOR_ARGS -Wall -O3 --x-assign fast --x-initial unique --output-split 0
                   -GFILTER_LANES=${filter_lanes} -GDENSE_LANES=${dense_lanes}
    OPT_FAST -O1 OPT_SLOW -O0 OPT_GLOBAL -O0)
endforeach()
cagtp_library(circuit circuit.cpp)
target_link_libraries(cagtp_circuit PRIVATE cagtp_rtl)
target_link_libraries(cagtp_algorithms PRIVATE cagtp::circuit)
