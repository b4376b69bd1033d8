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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.h)
add_custom_command(
  OUTPUT public.stamp
  COMMAND ${CMAKE_COMMAND} -D FOLDER=${CMAKE_CURRENT_SOURCE_DIR} -D STAMP=public.stamp
          -P ${PROJECT_SOURCE_DIR}/cmake/ExpectPublicInterface.cmake
  DEPENDS ${sources}
  COMMENT "Checking that jobs/ uses only the public interface"
  VERBATIM)
add_custom_target(faro_jobs_are_public DEPENDS public.stamp)
add_dependencies(faro faro_jobs_are_public)

add_subdirectory(streaming)
