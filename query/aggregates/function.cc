#include "query/aggregates/function.h"

#include <fmt/format.h>

#include "common/errors/error.h"

namespace faro::query {
namespace {

// Release 0.1 took any other name after a comma for a column's, and so it still needs its colon.
bool StartsCall(std::string_view text) {
  constexpr std::array<std::string_view, 8> kAlways = {"count", "sum",   "min",  "max",
                                                       "mean",  "first", "last", "collect"};
  const bool has_heading = !TakeHeading(text).empty();
  const size_t end = std::min(text.find_first_of(":,"), text.size());
  const std::string name = Fold(text.substr(0, end));
  return std::ranges::count(kAlways, name) != 0 ||
         (FindFunction(name) != nullptr && (has_heading || text.substr(end).starts_with(':')));
}

// A comma starts another call if a function follows it, and otherwise belongs to the columns.
size_t EndOfCall(std::string_view text) {
  const size_t colon = text.find(':');
  size_t comma = text.find(',');
  while (comma != std::string_view::npos && comma > colon && !StartsCall(text.substr(comma + 1)))
    comma = text.find(',', comma + 1);
  return std::min(comma, text.size());
}

[[noreturn]] void RefuseFunction(const std::string& name, std::string_view flag) {
  static const std::map<std::string, std::string> kOtherNames = {{"avg", "mean"},
                                                                 {"average", "mean"},
                                                                 {"std", "stddev"},
                                                                 {"nunique", "distinct"},
                                                                 {"range", "span"}};
  std::vector<std::string> names;
  for (const Function& function : Registered<Function>()) names.emplace_back(function.name);
  std::ranges::sort(names);
  const auto nearest = kOtherNames.contains(name) ? kOtherNames.at(name) : NearestWord(name, names);
  throw UsageError(fmt::format("{} has no function {}{}", flag, ShellQuote(name),
                               nearest ? fmt::format("; did you mean {}?", *nearest) : ""),
                   fmt::format("give FUNCTION:COLUMN with one of {}", fmt::join(names, ", ")));
}

FunctionCall ParseCall(std::string_view text, std::string_view flag) {
  std::string heading = TakeHeading(text);
  const size_t colon = text.find(':');
  const std::string name = Fold(text.substr(0, colon));
  const Function* const function = FindFunction(name);
  if (function == nullptr) RefuseFunction(name, flag);
  if (colon == std::string_view::npos ? function->bind == nullptr : colon + 1 == text.size())
    throw UsageError(fmt::format("{0} {1} needs a column, as in {1}:amount", flag, name));
  return {std::move(heading), name, function,
          colon == std::string_view::npos ? "" : std::string(text.substr(colon + 1))};
}

}  // namespace

const Function* FindFunction(std::string_view name) {
  for (const Function& function : Registered<Function>()) {
    if (function.has_name != nullptr ? function.has_name(name) : function.name == name)
      return &function;
  }
  return nullptr;
}

std::string TakeHeading(std::string_view& text) {
  const size_t sign = text.find_first_of("=:,");
  if (sign == std::string_view::npos || text[sign] != '=') return {};
  return std::string(Trim(std::exchange(text, text.substr(sign + 1)).substr(0, sign)));
}

std::vector<FunctionCall> ParseCalls(std::string_view text, std::string_view flag) {
  std::vector<FunctionCall> calls;
  for (;; text.remove_prefix(EndOfCall(text) + 1)) {
    calls.push_back(ParseCall(text.substr(0, EndOfCall(text)), flag));
    if (EndOfCall(text) == text.size()) return calls;
  }
}

std::vector<Computed> BindCall(const FunctionCall& call, const std::string& flag, Binder& binder) {
  const Function& function = *call.function;
  const std::string before_column = flag + call.name + ':';
  std::vector<Computed> all;
  if (function.bind != nullptr) {
    all = function.bind(call.columns, before_column, binder);
  } else {
    for (const Column& column : binder.Resolve(call.columns, function.use(before_column)))
      all.push_back(binder.Measured(column, function.accumulators, call.name + '_'));
  }
  if (!call.heading.empty() && all.size() > 1)
    throw UsageError(fmt::format("{} would name {} columns", call.heading, all.size()),
                     "give each its own function");
  for (Computed& computed : all) {
    computed.function = call.name;
    if (!call.heading.empty()) computed.heading = call.heading;
  }
  return all;
}

}  // namespace faro::query
