faro_add_test(worker unit
  SOURCES records.cc shuffle_test.cc sort_buffer_test.cc spill_test.cc
  LIBRARIES faro_worker)
