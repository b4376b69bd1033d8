faro_add_script_test(spark_options options_test.py)
faro_add_script_test(spark local_mode_test.py)
set_tests_properties(spark PROPERTIES SKIP_RETURN_CODE 77 COST 1000 LABELS spark)
faro_add_script_test(spark_bundle bundle_test.py)
