faro_add_script_test(check check_test.py BROKEN_WEATHER=$<TARGET_FILE:broken_weather>)
faro_add_script_test(simulate simulate_test.py)
