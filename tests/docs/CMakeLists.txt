faro_add_script_test(guides guides_test.py)
