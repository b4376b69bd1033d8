add_subdirectory(expressions)

# An operation is a file in one of these folders, and registers itself.
file(GLOB operations CONFIGURE_DEPENDS aggregates/accumulators/*.cc aggregates/functions/*.cc windows/columns/*.cc)
faro_add_job(faro_job_group
  aggregates/aggregator.cc
  aggregates/function.cc
  aggregates/hash_aggregator.cc
  aggregates/value_bag.cc
  functions/applier.cc
  functions/binding.cc
  functions/interpreter.cc
  functions/row_packets.cc
  functions/values.cc
  joins/broadcast_join.cc
  joins/join.cc
  plan/binder.cc
  plan/calculation_builder.cc
  plan/catalog.cc
  plan/column_spec.cc
  plan/conditions.cc
  plan/operator_binder.cc
  plan/operator_words.cc
  plan/planner.cc
  plan/rewrites.cc
  plan/schema.cc
  plan/scope.cc
  plan/stage_builder.cc
  plan/stage_joins.cc
  program.cc
  rows/calculator.cc
  rows/decimal.cc
  rows/exploder.cc
  rows/map_input.cc
  rows/record_maker.cc
  rows/records.cc
  rows/row_batch.cc
  rows/spilling_deque.cc
  rows/table_mapper.cc
  stage_runner.cc
  windows/gap.cc
  windows/gap_filler.cc
  windows/row_writer.cc
  ${operations})
faro_offer(faro_job_group PRIVATE query)
target_link_libraries(faro_job_group PRIVATE faro_commands faro_expressions faro_files faro_query_proto faro_values)
faro_compile_by_folder(faro_job_group)
# It is not among the jobs that `faro run` lists, since only its own command can set it up.
set_target_properties(faro_job_group PROPERTIES
  OUTPUT_NAME group
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro)
add_dependencies(faro faro_job_group)
faro_expect_public_interface(query)
