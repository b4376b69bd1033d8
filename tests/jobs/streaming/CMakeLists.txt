faro_add_test(streaming_parts unit
  SOURCES commands_test.cc records_test.cc
  LIBRARIES faro_streaming_parts faro_processes faro_protocol LibArchive::LibArchive)

faro_add_script_test(streaming_cases conformance.py)
faro_add_script_test(streaming_cases_one_worker conformance.py ARGUMENTS -- --workers 1 --memory 16M)
faro_add_script_test(streaming_cases_four_workers conformance.py ARGUMENTS -- --workers 4 --memory 16M)
faro_add_script_test(streaming_cases_chaos conformance.py ARGUMENTS --chaos 1 --jobs 8)
faro_add_script_test(streaming_options options_test.py)
faro_add_script_test(streaming_scripts scripts_test.py)
faro_sanitize_tests(streaming_cases)
faro_add_script_test(streaming_projects projects_test.py)
