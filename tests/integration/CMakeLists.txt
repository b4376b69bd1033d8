faro_add_job(probe_job probe_job.cc)

faro_add_test(integration integration
  SOURCES
    command_test.cc
    fixture_test.cc
    jobs_test.cc
    processes.cc
    promises_test.cc
    support.cc
  LIBRARIES faro::testing faro_processes faro_connections faro_protocol nlohmann_json::nlohmann_json
  DEPENDS probe_job)
target_compile_definitions(integration_test PRIVATE
  PROBE_JOB="$<TARGET_FILE:probe_job>"
  EXAMPLES="${PROJECT_SOURCE_DIR}/examples")

faro_add_job(ends_job ends_job.cc)
foreach(example IN ITEMS daily_visits distinct k_means page_rank tf_idf)
  faro_add_job(${example} ${PROJECT_SOURCE_DIR}/examples/${example}.cc)
endforeach()
foreach(name IN ITEMS inputs iteration outputs steps)
  faro_add_script_test(${name} ${name}_test.py)
endforeach()
faro_sanitize_tests(inputs steps DEPENDS daily_visits distinct ends_job tf_idf)
