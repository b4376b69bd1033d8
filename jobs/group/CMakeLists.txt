# An operation is a file in one of these folders, and registers itself.
file(GLOB operations CONFIGURE_DEPENDS added/*.cc functions/*.cc)
faro_add_job(faro_job_group
  aggregator.cc
  binder.cc
  column_spec.cc
  decimal.cc
  function.cc
  gap.cc
  join.cc
  join_builder.cc
  options.cc
  program.cc
  python/applier.cc
  python/binding.cc
  python/interpreter.cc
  python/row_packets.cc
  python/values.cc
  query_builder.cc
  record_maker.cc
  records.cc
  row_batch.cc
  row_folder.cc
  rows.cc
  spilling_deque.cc
  steps.cc
  table_mapper.cc
  value_bag.cc
  ${operations})
faro_offer(faro_job_group PRIVATE jobs/group formats/batches/packet.h)
target_link_libraries(faro_job_group PRIVATE faro_commands faro_files faro_values)
faro_compile_by_folder(faro_job_group)
# It is not among the jobs that `faro run` lists, since only its own command can set it up.
set_target_properties(faro_job_group PROPERTIES
  OUTPUT_NAME group
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro)
add_dependencies(faro faro_job_group)
