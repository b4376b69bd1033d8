// count, count:COLUMN and count:COLUMN=VALUE: rows, cells that are not missing, and cells that
// pass.
#include "query/aggregates/accumulators/sum.h"
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

std::vector<Computed> BindCount(std::string_view text, const std::string& flag, Binder& binder) {
  if (text.empty()) return {{.heading = "count"}};
  const auto count = [&](const TestSpec& spec) {
    return binder.Measured(binder.Test(spec, flag), std::array<std::string_view, 1>{"sum"},
                           "count_");
  };
  std::vector<Computed> all;
  if (const std::optional<TestSpec> spec = ParseTest(binder.Names(), text, "count")) {
    // In the order of raw::CellTest::Operator.
    constexpr std::array kWords = {"",        "_",      "_not_",  "_below_", "_up_to_",
                                   "_above_", "_from_", "_like_", "_unlike_"};
    all.push_back(count(*spec));
    all[0].heading += kWords.at(static_cast<size_t>(spec->test.op)) +
                      (spec->test.value.empty() ? "missing" : spec->test.value);
    return all;
  }
  for (const ColumnSpec& column : ParseColumns(binder.Names(), text, "count"))
    all.push_back(count({column, {raw::CellTest::Operator::kUnequal}}));
  return all;
}

void WriteCount(Evaluation& of) {
  of.out.AddNumber(of.computed.measures.empty() ? of.rows : of.As<Sum>(0).Count());
}

const bool kHasCount = Register(
    Function{.name = "count", .type = &kCountType, .write = WriteCount, .bind = BindCount});

}  // namespace
}  // namespace faro::query
