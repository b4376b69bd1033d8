faro_add_library(faro_worker worker
  check/group_checks.cc
  check/map_checks.cc
  check/order_check.cc
  check/reduce_checks.cc
  check/sample.cc
  faults.cc
  pipeline/io_planner.cc
  pipeline/map_output.cc
  pipeline/open_job.cc
  pipeline/run_task.cc
  pipeline/task_host.cc
  pipeline/task_input.cc
  pipeline/task_output.cc
  pipeline/task_uploads.cc
  shuffle_client.cc
  shuffle_server.cc
  sort/comparator_sort_buffer.cc
  sort/counting_sort_buffer.cc
  sort/integer_sort_buffer.cc
  sort/prefix_sort_buffer.cc
  sort/record_dictionary.cc
  sort/run_merger.cc
  sort/sort_buffer.cc
  sort/tie_shuffler.cc
  spill/format.cc
  spill/inbox.cc
  spill/segment_reader.cc
  spill/spill_writer.cc
  spill/step_records.cc
  task_main.cc
  task_slot.cc
  trace/tracer.cc
  worker_main.cc)
target_link_libraries(faro_worker
  PUBLIC faro_connections faro_formats faro_processes faro_protocol
  PRIVATE hwy::hwy hwy::hwy_contrib ${CMAKE_DL_LIBS})
faro_compile_by_folder(faro_worker)
