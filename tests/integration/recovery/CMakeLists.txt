faro_add_test(recovery integration
  SOURCES cluster_test.cc faults_test.cc ../processes.cc ../support.cc
  LIBRARIES faro::testing faro_processes faro_connections faro_protocol
  DEPENDS probe_job)
target_compile_definitions(recovery_test PRIVATE
  PROBE_JOB="$<TARGET_FILE:probe_job>"
  EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

faro_add_job(dealer_job dealer_job.cc)
foreach(name IN ITEMS memory reruns stopping)
  faro_add_script_test(${name} ${name}_test.py DEALER=$<TARGET_FILE:dealer_job>)
endforeach()
set_tests_properties(stopping PROPERTIES SKIP_RETURN_CODE 77 LABELS parquet)
