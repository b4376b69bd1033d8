if(FARO_INSTALL)
  faro_add_script_test(package package_test.py BUILD=${PROJECT_BINARY_DIR})
  faro_add_script_test(package_add_parquet add_parquet_test.py BUILD=${PROJECT_BINARY_DIR})
  set_tests_properties(package_add_parquet PROPERTIES SKIP_RETURN_CODE 77 LABELS conda)
endif()
faro_add_script_test(package_from_git git_test.py)

# The tests build a copy of this. The target only tells clang-tidy how.
add_library(template_test OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/sdk/templates/cpp/my_job_test.cc)
target_link_libraries(template_test PRIVATE faro::testing)
target_compile_definitions(template_test PRIVATE JOB_LIBRARY="my_job.so")
