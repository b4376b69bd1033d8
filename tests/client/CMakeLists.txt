faro_add_test(client unit SOURCES compiler_message_test.cc machine_test.cc shown_command_test.cc LIBRARIES faro_client)
