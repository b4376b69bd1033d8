# The program that reads and writes Parquet and S3. It is built if Arrow is found, as scripts/add-parquet has it.
list(APPEND CMAKE_PREFIX_PATH ${PROJECT_BINARY_DIR}/arrow)
find_package(Parquet ${FARO_ARROW_VERSION} CONFIG QUIET)
find_package(aws-cpp-sdk-core CONFIG QUIET)
find_package(aws-cpp-sdk-s3 CONFIG QUIET)
if(NOT Parquet_FOUND OR NOT aws-cpp-sdk-s3_FOUND)
  return()
endif()

add_executable(faro_arrow cell_texts.cc cell_values.cc column_types.cc main.cc reader.cc s3.cc s3_client.cc writer.cc
               ../../values/short_number.cc)
faro_offer(faro_arrow PRIVATE formats common/errors common/files/object_url.h)
target_link_libraries(faro_arrow PRIVATE faro::job Parquet::parquet_shared aws-cpp-sdk-core aws-cpp-sdk-s3)
faro_compile_by_folder(faro_arrow)
# Arrow's libraries need the newer C++ library that lies beside them, and not the linker's.
target_link_options(faro_arrow PRIVATE LINKER:--allow-shlib-undefined)
set_target_properties(faro_arrow PROPERTIES
  OUTPUT_NAME faro-arrow
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro
  BUILD_RPATH $ORIGIN/arrow/lib  # Where a Spark executor has them.
  INSTALL_RPATH $ORIGIN/arrow/lib)
