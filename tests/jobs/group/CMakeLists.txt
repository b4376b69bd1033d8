foreach(name IN ITEMS collectors errors forms operations recipes running saved_files shortcuts steps types)
  faro_add_script_test(group_${name} ${name}_test.py)
endforeach()
faro_sanitize_tests(group_collectors group_forms group_saved_files)
