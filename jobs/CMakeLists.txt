# A bundled job is built as a user's is, and `faro run NAME` finds it by its file's name.
function(faro_bundle_job name)
  faro_add_job(faro_job_${name} ${ARGN})
  set_target_properties(faro_job_${name} PROPERTIES
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro/jobs)
  add_dependencies(faro faro_job_${name})
  set_property(GLOBAL APPEND PROPERTY FARO_BUNDLED_JOBS faro_job_${name})
endfunction()

faro_bundle_job(max-temp max_temp.cc)
faro_bundle_job(pair-group pair_group.cc)
faro_bundle_job(sort sort.cc)
faro_bundle_job(wordcount wordcount.cc)

faro_expect_public_interface(jobs)

add_subdirectory(streaming)
