cagtp_sources(sources)
cagtp_test(algorithms SOURCES ${sources}
           LIBRARIES cagtp::algorithms nlohmann_json::nlohmann_json)

find_program(CAGTP_VERILATOR verilator)
if(CAGTP_VERILATOR)
  add_test(NAME fpga.lint COMMAND ${CAGTP_VERILATOR} --lint-only -Wall ${CAGTP_RTL})
endif()
