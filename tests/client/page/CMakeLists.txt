faro_add_script_test(page_browser browser_test.py)
faro_add_script_test(page_server server_test.py)
faro_add_script_test(page_firefox browser_test.py BROWSER=firefox)
set_property(TEST page_firefox APPEND PROPERTY LABELS conda)
