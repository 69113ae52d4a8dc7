# Read by CTest. Adds each function of a Qt Test program as the test PREFIX.FUNCTION.
function(add_functions prefix program)
  execute_process(COMMAND ${program} -platform offscreen -functions
                  OUTPUT_VARIABLE listed RESULT_VARIABLE failed ERROR_QUIET)
  string(REGEX MATCHALL "[A-Za-z0-9_]+" functions "${listed}")
  if(failed OR NOT functions)
    add_test(${prefix}.cannotListItsTests false)
  endif()
  foreach(function IN LISTS functions)
    add_test(${prefix}.${function} bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_function.sh
             ${program} ${function})
    set_tests_properties(${prefix}.${function} PROPERTIES
      TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
  endforeach()
endfunction()
