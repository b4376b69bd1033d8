# Lays out a folder that serves as HADOOP_HOME. Its commands stay out of Faro's own bin, where they
# would hide a real Hadoop.
set(home ${PROJECT_BINARY_DIR}/share/faro/hadoop)

foreach(command hadoop hdfs mapred yarn)
  configure_file(launcher ${home}/bin/${command} COPYONLY)
endforeach()

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} faro_hadoop/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${home}/lib/${module} COPYONLY)
endforeach()

foreach(jar hadoop-streaming.jar share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar)
  file(CONFIGURE OUTPUT ${home}/${jar}
       CONTENT "Faro runs streaming jobs itself. Only the name of this file matters.\n")
endforeach()
