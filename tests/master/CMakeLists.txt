faro_add_test(master unit
  SOURCES input_test.cc journal_test.cc ledger_test.cc output_test.cc simulator_test.cc timeline_test.cc
  LIBRARIES faro_master scheduler_simulation)
