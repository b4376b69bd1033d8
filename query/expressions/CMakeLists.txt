faro_add_library(faro_expressions query/expressions
  builtins/arithmetic.cc
  builtins/lists.cc
  builtins/logic.cc
  builtins/numbers.cc
  builtins/patterns.cc
  builtins/text.cc
  builtins/times.cc
  calendar.cc
  compiler.cc
  conversions.cc
  evaluator.cc
  exact.cc
  lexer.cc
  overloads.cc
  parser.cc
  terms.cc
  types.cc)
target_link_libraries(faro_expressions PUBLIC faro_values PRIVATE PkgConfig::utf8proc)
faro_compile_by_folder(faro_expressions)
# A value is written and read a word at a time. A wider read would wait for those writes.
target_compile_options(faro_expressions PRIVATE -fno-tree-slp-vectorize)
