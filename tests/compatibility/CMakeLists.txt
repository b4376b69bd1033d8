faro_add_job(api_0_1 0.1/api.cc)
faro_add_test(compatibility_api integration SOURCES 0.1/api_test.cc LIBRARIES faro::testing DEPENDS api_0_1)
target_compile_definitions(compatibility_api_test PRIVATE API_JOB="$<TARGET_FILE:api_0_1>")

faro_add_test(compatibility_unfinished integration SOURCES unfinished_test.cc LIBRARIES faro::testing faro_master)
target_compile_definitions(compatibility_unfinished_test PRIVATE UNFINISHED="${CMAKE_CURRENT_SOURCE_DIR}/0.1/unfinished")

faro_add_script_test(compatibility releases_test.py)
faro_add_script_test(compatibility_commands commands_test.py)
faro_add_script_test(compatibility_0_2 0.2/api_test.py FARO_PROGRAM=$<TARGET_FILE:faro>)
faro_add_script_test(compatibility_0_3 0.3/api_test.py FARO_PROGRAM=$<TARGET_FILE:faro>)
