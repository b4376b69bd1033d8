faro_add_library(faro_client client
  arguments.cc
  cluster_choice.cc
  cluster_command.cc
  cluster_options.cc
  command_line.cc
  compiler_message.cc
  device_output.cc
  explain/explain.cc
  explain/follow_key.cc
  explain/sheet.cc
  explain/story.cc
  explain/story_json.cc
  explain/story_text.cc
  explain/trace_reader.cc
  explain_command.cc
  format_options.cc
  group_command.cc
  group_query.cc
  input_copies.cc
  job_command.cc
  job_compiler.cc
  job_options.cc
  job_watch.cc
  machine.cc
  manual.cc
  master_link.cc
  new_command.cc
  page/document.cc
  page/http_server.cc
  page/live_page.cc
  page/report_file.cc
  private_cluster.cc
  progress.cc
  report.cc
  report_json.cc
  run_command.cc
  s3_properties.cc
  spark/configuration.cc
  spark/driver.cc
  spark/envelope.cc
  spark/executor_main.cc
  spark/lone_task.cc
  spark/options.cc
  spark/reports.cc
  spark/spark_job.cc
  streaming/conf_file.cc
  streaming/hadoop_log.cc
  streaming/job_properties.cc
  streaming/job_spec.cc
  streaming/options.cc
  streaming/paths.cc
  streaming/shuffle_advice.cc
  streaming/streaming_command.cc
  streaming/wording_advice.cc
  submit_command.cc)
target_link_libraries(faro_client
  PUBLIC faro_master faro_worker
  PRIVATE faro_hadoop CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_definitions(faro_client PRIVATE FARO_VERSION="${PROJECT_VERSION}")
faro_compile_by_folder(faro_client)

add_executable(faro main.cc)
target_link_libraries(faro PRIVATE faro_client)
# On a Spark executor its libraries are shipped beside it. A job's are too, so this has to be an
# RPATH, which they inherit, and not a RUNPATH.
target_link_options(faro PRIVATE LINKER:--disable-new-dtags)
set_target_properties(faro PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH $ORIGIN/faro-runtime
  BUILD_WITH_INSTALL_RPATH ON)
add_executable(faro::faro ALIAS faro)

set(man_page ${PROJECT_BINARY_DIR}/share/man/man1/faro.1)
set(completion ${PROJECT_BINARY_DIR}/share/bash-completion/completions/faro)
add_custom_command(TARGET faro POST_BUILD COMMAND faro __manual ${man_page} ${completion} VERBATIM)

add_subdirectory(page/web)
