# The parts that need no engine, so that they can be tested alone.
faro_add_library(faro_streaming_parts jobs/streaming
  aggregate.cc
  exit_advice.cc
  field_selection.cc
  key_fields.cc
  launch.cc
  reproduce.cc
  shipping.cc)
target_link_libraries(faro_streaming_parts PUBLIC faro_hadoop faro_values PRIVATE LibArchive::LibArchive)

faro_add_job(faro_job_streaming
  command_run.cc
  input_format.cc
  partition_command.cc
  program.cc
  shuffle_codec.cc
  task_context.cc)
target_link_libraries(faro_job_streaming PRIVATE faro_commands faro_streaming_parts)
faro_compile_by_folder(faro_job_streaming)
# It is not among the jobs that `faro run` lists, since only its own command can set it up.
set_target_properties(faro_job_streaming PROPERTIES
  OUTPUT_NAME streaming
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro)
add_dependencies(faro faro_job_streaming)
