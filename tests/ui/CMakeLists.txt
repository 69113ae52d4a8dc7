find_package(Qt6 6.4 REQUIRED COMPONENTS Test Widgets)

# cagtp_ui_test(NAME) makes the Qt Test program test_ui_NAME from NAME_test.cpp.
function(cagtp_ui_test name)
  add_executable(test_ui_${name} ${name}_test.cpp)
  cagtp_configure(test_ui_${name})
  target_compile_options(test_ui_${name} PRIVATE -O0)
  set_target_properties(test_ui_${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(test_ui_${name} PRIVATE cagtp::ui Qt6::Test)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}_tests.cmake)
  file(GENERATE OUTPUT ${script} CONTENT
    "include([[${CMAKE_CURRENT_SOURCE_DIR}/functions.cmake]])\nadd_functions(ui.${name} [[$<TARGET_FILE:test_ui_${name}>]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
  add_dependencies(test_ui_${name} cagtp cagtp-studio)
endfunction()

cagtp_ui_test(live)
cagtp_ui_test(matrix)
cagtp_ui_test(mechanism)
cagtp_ui_test(results)
cagtp_ui_test(timeline)
cagtp_ui_test(views)
cagtp_ui_test(window)

get_target_property(has_gdal cagtp_data HAS_GDAL)
if(has_gdal)
  cagtp_ui_test(outputs)
  cagtp_ui_test(scene)
endif()
cagtp_ui_test(remote)
cagtp_ui_test(tour)
target_compile_definitions(test_ui_tour PRIVATE
  CAGTP_RECORDINGS="${PROJECT_SOURCE_DIR}/resources/recordings")
target_link_libraries(test_ui_tour PRIVATE cagtp::profiler)

add_executable(faulty_serve faulty_serve.cu)
cagtp_configure(faulty_serve)
target_link_libraries(faulty_serve PRIVATE cagtp::service)
cagtp_ui_test(faults)
add_dependencies(test_ui_faults faulty_serve)

add_executable(bench_timeline EXCLUDE_FROM_ALL timeline_bench.cpp)
cagtp_configure(bench_timeline)
target_link_libraries(bench_timeline PRIVATE cagtp::ui)

add_executable(bench_stroke EXCLUDE_FROM_ALL stroke_bench.cpp)
cagtp_configure(bench_stroke)
target_link_libraries(bench_stroke PRIVATE cagtp::ui Qt6::Test)
add_dependencies(bench_stroke cagtp)
