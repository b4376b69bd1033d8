# The program that reads and writes Parquet and S3. Every Faro carries its sources, and add-parquet,
# which fetches Arrow and compiles them.
set(sources
  common/errors/error.h
  common/errors/stated_limits.h
  common/files/object_url.h
  common/hadoop/s3a.h
  common/statistics/distinct_estimate.h
  formats/arrow/frame_channel.h
  formats/arrow/program
  formats/arrow/protocol.h
  formats/columns/packet.h
  formats/columns/types.h
  formats/objects/messages.h)
add_library(faro_arrow_sources INTERFACE)
faro_offer(faro_arrow_sources INTERFACE ${sources})
set_property(GLOBAL PROPERTY FARO_ARROW_SOURCES ${sources})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/faro)
file(CREATE_LINK ../../views/faro_arrow_sources ${PROJECT_BINARY_DIR}/share/faro/arrow SYMBOLIC)
configure_file(add-parquet ${PROJECT_BINARY_DIR}/lib/faro/add-parquet @ONLY)

# For work on Faro itself, the build keeps it up to date, once scripts/add-parquet has fetched Arrow.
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
target_link_libraries(faro_arrow PRIVATE faro_arrow_sources faro::job Parquet::parquet_shared ${aws_libraries})
faro_compile_by_folder(faro_arrow)
# Arrow's libraries need the newer C++ library that lies beside them, and not the linker's.
target_link_options(faro_arrow PRIVATE LINKER:--allow-shlib-undefined)
set_target_properties(faro_arrow PROPERTIES
  OUTPUT_NAME faro-arrow
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro
  BUILD_RPATH $ORIGIN/arrow/lib)  # Where a Spark executor has them.
