add_library(faro_errors INTERFACE)
faro_offer(faro_errors INTERFACE common/errors common/statistics)
target_link_libraries(faro_errors INTERFACE faro::job)

faro_add_library(faro_text common/text text/line_splitter.cc text/text.cc)
target_link_libraries(faro_text PUBLIC faro_errors fmt::fmt)

faro_add_library(faro_files common/files files/checksum.cc files/file.cc files/installation.cc)
target_link_libraries(faro_files PUBLIC faro_errors PRIVATE fmt::fmt PkgConfig::xxhash)
# Debian's build for x86 has this, and others need not.
include(CheckCXXSymbolExists)
block()
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::xxhash)
  check_cxx_symbol_exists(XXH3_64bits_withSeed_dispatch xxh_x86dispatch.h FARO_XXHASH_DISPATCHES)
endblock()
target_compile_definitions(faro_files PRIVATE $<$<BOOL:${FARO_XXHASH_DISPATCHES}>:FARO_XXHASH_DISPATCHES>)

# It is installed with the test fixture, so it links nothing else of Faro's.
faro_add_library(faro_processes common/processes processes/launcher.cc processes/process.cc)
faro_offer(faro_processes PUBLIC common/files/fd.h)
target_link_libraries(faro_processes PRIVATE $<BUILD_INTERFACE:faro_errors> ${FARO_BOOST_PROCESS})

# Users' commands, as a task runs them.
faro_add_library(faro_commands common/commands commands/piped_process.cc commands/reporter.cc)
target_link_libraries(faro_commands PUBLIC faro_processes faro_text)

# What Hadoop's properties mean, to `faro streaming` and to its job.
faro_add_library(faro_hadoop common/hadoop
  hadoop/config.cc
  hadoop/config_values.cc
  hadoop/key_spec.cc
  hadoop/properties.cc)
faro_offer(faro_hadoop PUBLIC common/files/object_url.h)
target_link_libraries(faro_hadoop PUBLIC faro_errors)

# The two that know protobuf, which no job may link.
faro_add_library(faro_connections common/connections
  connections/channel.cc
  connections/connection.cc
  connections/event_loop.cc
  connections/frame.cc
  connections/interrupts.cc
  connections/token.cc
  connections/token_listener.cc)
target_link_libraries(faro_connections PUBLIC faro_files faro_proto fmt::fmt PRIVATE Threads::Threads)

faro_add_library(faro_protocol common/protocol protocol/input_file.cc protocol/problem.cc protocol/reporting.cc)
target_link_libraries(faro_protocol PUBLIC faro_files faro_proto faro_text)

foreach(subject IN ITEMS text files commands hadoop connections protocol)
  faro_compile_by_folder(faro_${subject})
endforeach()
