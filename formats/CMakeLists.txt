# Types, arrays and the readers of numbers and dates. On their own, since a job may use them on its
# cells.
faro_add_library(faro_values formats/values
  columns/array_builder.cc
  columns/array_reader.cc
  columns/binary_numbers.cc
  columns/json_values.cc
  columns/type_json.cc
  columns/value_text.cc
  columns/widening.cc
  values/cell_kind.cc
  values/cell_reader.cc
  values/condition.cc
  values/date.cc
  values/duration.cc
  values/key_reader.cc
  values/number.cc
  values/pattern.cc
  values/row_deriver.cc
  values/short_number.cc
  values/short_numbers.cc
  values/time_bucket.cc
  values/time_format.cc
  values/time_zone.cc
  values/typed_cell.cc
  values/zone.cc)
faro_offer(faro_values PUBLIC formats/columns)
target_link_libraries(faro_values
  PUBLIC faro_text
  PRIVATE ${CCTZ_LIBRARY} hwy::hwy PkgConfig::re2 PkgConfig::utf8proc simdjson::simdjson)
faro_compile_by_folder(faro_values)

faro_add_library(faro_formats formats
  any_file.cc
  arrow/arrow_link.cc
  batches/batches_format.cc
  codecs/compress.cc
  codecs/decompress.cc
  codecs/hadoop_blocks.cc
  csv/csv_format.cc
  csv/csv_reader.cc
  csv/csv_writer.cc
  csv/footer.cc
  csv/reading.cc
  csv/row_index.cc
  csv/row_start.cc
  csv/separators.cc
  csv/shape.cc
  csv/totals.cc
  json/json_format.cc
  json/json_rows.cc
  json/json_writer.cc
  json/object_parser.cc
  json/row_cutter.cc
  lines/fixed_records.cc
  lines/line_reader.cc
  lines/log_format.cc
  objects/object_store.cc
  objects/stored_file.cc
  outputs/command_filter.cc
  outputs/output_name.cc
  outputs/output_plan.cc
  outputs/output_queue.cc
  outputs/part_files.cc
  outputs/printing_sink.cc
  outputs/typed_sink.cc
  parquet/parquet_format.cc
  sequence/sequence_file.cc
  sequence/sequence_format.cc
  sequence/writables.cc
  storage/file_kind.cc
  storage/input_stream.cc
  storage/output_stream.cc
  storage/read_ahead.cc
  storage/seek_index.cc
  storage/zip_member.cc
  table_format.cc
  tables/array_rows.cc
  tables/column_profile.cc
  tables/derived_rows.cc
  tables/inference.cc
  tables/partition_columns.cc
  tables/scan.cc
  tables/table.cc
  tables/table_plan.cc
  tables/table_planner.cc
  tables/type_counts.cc
  tables/type_guess.cc
  tables/value_types.cc)
target_link_libraries(faro_formats
  PUBLIC faro_files faro_values
  PRIVATE faro_commands BZip2::BZip2 hwy::hwy LibLZMA::LibLZMA PkgConfig::isal PkgConfig::lz4 PkgConfig::minizip
          PkgConfig::zstd simdjson::simdjson Snappy::snappy Threads::Threads ZLIB::ZLIB)
faro_compile_by_folder(faro_formats)
# These include themselves, once for each instruction set.
set_source_files_properties(csv/separators.cc values/short_numbers.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(arrow/program)
