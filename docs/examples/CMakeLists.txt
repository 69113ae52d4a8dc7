# Each example checks its own result, and exits with 1 if it is wrong.
foreach(name first_task reduction scan bitonic_sort transpose quadtree)
  add_executable(example_${name} ${name}.cu)
  cagtp_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE cagtp::pool)
  add_test(NAME example.${name} COMMAND example_${name})
  set_tests_properties(example.${name} PROPERTIES TIMEOUT 120)
endforeach()
