faro_add_job(gallery gallery.cc)
faro_add_job(broken_weather ${PROJECT_SOURCE_DIR}/examples/broken_weather.cc)

faro_add_script_test(checks checks_test.py
  GALLERY=$<TARGET_FILE:gallery> BROKEN_WEATHER=$<TARGET_FILE:broken_weather>)
faro_add_script_test(explain explain_test.py)
