find_package(Qt6 6.4 REQUIRED COMPONENTS Test Widgets)

cagtp_test(index SOURCES index_test.cpp LIBRARIES cagtp::trace_index)

foreach(name matrix views window)
  add_executable(test_ui_${name} ${name}_test.cpp)
  cagtp_configure(test_ui_${name})
  set_target_properties(test_ui_${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(test_ui_${name} PRIVATE cagtp::ui Qt6::Test)
  add_test(NAME ui.${name} COMMAND test_ui_${name})
  set_tests_properties(ui.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endforeach()
add_dependencies(test_ui_matrix cagtp cagtp-studio)
add_dependencies(test_ui_window cagtp cagtp-studio)
