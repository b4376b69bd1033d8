faro_add_test(common unit
  SOURCES event_loop_test.cc process_test.cc text_test.cc wire_test.cc
  LIBRARIES faro_connections faro_processes faro_protocol)
