// The functions of --agg and --rolling. Each is a file in functions/, which names the accumulators
// that it needs, or defines its own, and makes its cell of them.
#pragma once

#include <faro/raw/writer.h>

#include "query/aggregates/accumulator.h"
#include "query/plan/binder.h"
#include "query/plan/type_rules.h"

namespace faro::query {

// The accumulator whose result is a list, for which the plan has to find its elements' type.
inline constexpr std::string_view kCollection = "collection";

// What a function makes its cell of. It leaves the accumulators' values as they are, since others
// share them.
struct Evaluation {
  // In the order of Function::accumulators.
  template <class Class>
  Class& As(size_t which) const {
    return static_cast<Class&>(*accumulators[computed.measures[which]]);
  }
  void Write(Decimal& number) const { out.Add(number.Format(MarkOf(computed.column))); }

  const Computed& computed;
  std::span<const std::unique_ptr<Accumulator>> accumulators;  // For each of the plan's measures.
  raw::Writer& out;
  uint64_t rows = 0;
  Decimal result;  // These are for its own use.
  Decimal term;
  CellReader cells;
};

struct Function {
  std::string_view name;
  Use (*use)(std::string flag) = nullptr;
  std::array<std::string_view, 2> accumulators;  // By name. The second may be empty.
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
