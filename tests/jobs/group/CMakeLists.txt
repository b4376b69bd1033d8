foreach(name IN ITEMS collectors errors expressions forms operations random_expressions recipes reshaping running saved_files scans
                      shortcuts steps types)
  faro_add_script_test(group_${name} ${name}_test.py)
endforeach()
faro_sanitize_tests(group_collectors group_forms group_saved_files group_scans)
set_tests_properties(group_random_expressions PROPERTIES SKIP_RETURN_CODE 77 LABELS parquet)
