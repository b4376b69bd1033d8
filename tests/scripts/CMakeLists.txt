if(FARO_INSTALL)
  faro_add_script_test(scripts_demo demo_test.py BUILD=${PROJECT_BINARY_DIR})
endif()
faro_add_script_test(scripts_all_checks all_checks_test.py)
