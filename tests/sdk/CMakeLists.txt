faro_add_test(sdk unit
  SOURCES bytes_test.cc collector_test.cc emit_test.cc fake_engine.cc group_test.cc job_test.cc key_test.cc
          line_test.cc sort_test.cc
  LIBRARIES faro::job)
faro_add_script_test(sdk_hooks hooks_test.py)
