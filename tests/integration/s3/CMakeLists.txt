faro_add_script_test(s3 s3_test.py)
faro_add_script_test(s3_hosts hosts_test.py)
faro_add_script_test(s3_strict_store strict_store_test.py)
set_tests_properties(s3 s3_hosts s3_strict_store PROPERTIES SKIP_RETURN_CODE 77 COST 900 LABELS conda)
