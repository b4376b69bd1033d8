// The functions of --agg and --rolling. Each is a file in functions/, which says what parts it
// needs and how they make its cell. Folding, combining, spilling and sliding are done on the parts.
#pragma once

#include <faro/raw/writer.h>

#include "query/aggregates/value_bag.h"
#include "query/plan/binder.h"
#include "query/plan/type_rules.h"
#include "query/registry.h"
#include "query/rows/records.h"

namespace faro::query {

// What some rows have given for one part.
struct Gathered {
  Decimal sum;
  uint64_t summed = 0;
  std::string key;  // Of the best cell so far, for kMin, kMax and kLast.
  KeptCell cell;
  std::unique_ptr<raw::Spool> collected;
  std::unique_ptr<ValueBag> values;
};

// What a function makes its cell of. It leaves the parts' values as they are, since others share
// them.
struct Evaluation {
  // In the order of Function::parts.
  Gathered& operator[](size_t part) const { return gathered[computed.parts[part]]; }

  void Write(Decimal& number) const { out.Add(number.Format(MarkOf(computed.column))); }

  const Computed& computed;
  std::span<Gathered> gathered;
  raw::Writer& out;
  uint64_t rows = 0;
  Decimal result;  // These are for its own use.
  Decimal term;
  CellReader cells;
};

struct Function {
  std::string_view name;
  Use (*use)(std::string flag) = nullptr;
  std::array<std::optional<Part::Kind>, 2> parts;
  const TypeRule* type = nullptr;
  void (*write)(Evaluation& evaluation) = nullptr;

  // Only if it has names other than that one, such as p95.
  bool (*has_name)(std::string_view name) = nullptr;
  // Only if what follows its name, perhaps nothing, is not a list of columns.
  std::vector<Computed> (*bind)(std::string_view text, const std::string& flag,
                                Binder& binder) = nullptr;
};

// Null if there is none of that folded name.
const Function* FindFunction(std::string_view name);

// [NAME=]FUNCTION[:COLUMNS]
struct FunctionCall {
  std::string heading;  // If it is given.
  std::string name;
  const Function* function;
  std::string columns;
};

// Takes NAME= off the front, if it is there.
std::string TakeHeading(std::string_view& text);

// One, or several with commas between them. These two throw a usage Error.
std::vector<FunctionCall> ParseCalls(std::string_view text, std::string_view flag);
// `flag` is all that is written before the function.
std::vector<Computed> BindCall(const FunctionCall& call, const std::string& flag, Binder& binder);

}  // namespace faro::query
