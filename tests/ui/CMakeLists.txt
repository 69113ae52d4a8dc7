find_package(Qt6 6.4 REQUIRED COMPONENTS Test Widgets)

cagtp_test(index SOURCES index_test.cpp LIBRARIES cagtp::trace_index)

# cagtp_ui_test(NAME) makes the Qt Test program test_ui_NAME from NAME_test.cpp.
function(cagtp_ui_test name)
  add_executable(test_ui_${name} ${name}_test.cpp)
  cagtp_configure(test_ui_${name})
  target_compile_options(test_ui_${name} PRIVATE -O0)
  set_target_properties(test_ui_${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(test_ui_${name} PRIVATE cagtp::ui Qt6::Test)
  add_test(NAME ui.${name} COMMAND test_ui_${name})
  set_tests_properties(ui.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
  add_dependencies(test_ui_${name} cagtp cagtp-studio)
endfunction()

cagtp_ui_test(matrix)
cagtp_ui_test(results)
cagtp_ui_test(timeline)
cagtp_ui_test(views)
cagtp_ui_test(window)

add_executable(bench_timeline EXCLUDE_FROM_ALL timeline_bench.cpp)
cagtp_configure(bench_timeline)
target_link_libraries(bench_timeline PRIVATE cagtp::ui)
