# The program that reads and writes Parquet and S3. It is built if Arrow is found, as scripts/add-parquet has it.
list(APPEND CMAKE_PREFIX_PATH ${PROJECT_BINARY_DIR}/arrow)
find_package(Parquet ${FARO_ARROW_VERSION} CONFIG QUIET)
if(NOT Parquet_FOUND)
  return()
endif()
set(aws_libraries core s3 sts cognito-identity identity-management)
list(TRANSFORM aws_libraries PREPEND aws-cpp-sdk-)
foreach(library IN LISTS aws_libraries)
  find_package(${library} CONFIG QUIET)
  if(NOT ${library}_FOUND)
    return()
  endif()
endforeach()

add_executable(faro_arrow arrays.cc column_types.cc footer.cc main.cc reader.cc s3.cc s3_client.cc
               s3_credentials.cc s3_settings.cc text_chunk.cc writer.cc)
faro_offer(faro_arrow PRIVATE formats common/errors common/files/object_url.h common/hadoop/s3a.h common/statistics)
target_link_libraries(faro_arrow PRIVATE faro::job Parquet::parquet_shared ${aws_libraries})
faro_compile_by_folder(faro_arrow)
# Arrow's libraries need the newer C++ library that lies beside them, and not the linker's.
target_link_options(faro_arrow PRIVATE LINKER:--allow-shlib-undefined)
set_target_properties(faro_arrow PROPERTIES
  OUTPUT_NAME faro-arrow
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro
  BUILD_RPATH $ORIGIN/arrow/lib  # Where a Spark executor has them.
  INSTALL_RPATH $ORIGIN/arrow/lib)
