add_library(fail_call MODULE fail_call.cc)
target_link_libraries(fail_call PRIVATE ${CMAKE_DL_LIBS})

faro_add_script_test(failing_calls failing_calls_test.py FAIL_CALL_LIBRARY=$<TARGET_FILE:fail_call>)
faro_add_script_test(limits limits_test.py)
faro_add_script_test(neighbours neighbours_test.py FAIL_CALL_LIBRARY=$<TARGET_FILE:fail_call>)
