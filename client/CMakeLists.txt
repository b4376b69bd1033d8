faro_add_library(faro_client client
  commands/check_command.cc
  commands/cluster_command.cc
  commands/explain_command.cc
  commands/group_command.cc
  commands/group_query.cc
  commands/job_command.cc
  commands/manual.cc
  commands/option_reference.cc
  commands/new_command.cc
  commands/run_command.cc
  commands/schema_command.cc
  commands/simulate_command.cc
  commands/submit_command.cc
  compile/compiler_message.cc
  compile/job_compiler.cc
  explain/explain.cc
  explain/follow_key.cc
  explain/sheet.cc
  explain/story.cc
  explain/story_json.cc
  explain/story_text.cc
  explain/trace_reader.cc
  options/arguments.cc
  options/cluster_options.cc
  options/command_line.cc
  options/format_options.cc
  options/job_options.cc
  options/s3_properties.cc
  options/shown_command.cc
  page/document.cc
  page/http_server.cc
  page/live_page.cc
  page/report_file.cc
  report/profile_json.cc
  report/progress.cc
  report/report.cc
  report/report_json.cc
  session/cluster_choice.cc
  session/device_output.cc
  session/input_copies.cc
  session/job_watch.cc
  session/lone_task.cc
  session/machine.cc
  session/master_link.cc
  session/private_cluster.cc
  spark/configuration.cc
  spark/driver.cc
  spark/envelope.cc
  spark/executor_main.cc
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
  trials/check.cc
  trials/job_answer.cc
  trials/profiler.cc
  trials/scenario_options.cc
  trials/simulate.cc
  trials/trial_runner.cc)
target_link_libraries(faro_client
  PUBLIC faro_master faro_worker
  PRIVATE faro_hadoop CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::re2 pugixml::pugixml)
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
# A test holds docs/options.md equal to build/options.md.
add_custom_command(TARGET faro POST_BUILD VERBATIM
                   COMMAND faro __manual ${man_page} ${completion} ${PROJECT_BINARY_DIR}/options.md)

add_subdirectory(page/web)
