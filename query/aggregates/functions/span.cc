// span: the greatest value less the least, in seconds for times.
#include "query/aggregates/accumulators/pick.h"
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteSpan(Evaluation& of) {
  if (of.As<Pick>(0).Picked().IsNull()) return;
  of.result.Clear();
  for (const size_t end : {0U, 1U}) {
    const std::string_view cell = of.As<Pick>(end).Picked().View();
    of.result.Add(ReadOperand(of.cells, of.computed.column, cell), end == 0 ? -1 : 1);
  }
  of.Write(of.result);
}

const bool kHasSpan =
    Register(Function{"span", Use::Subtracting, {"min", "max"}, &kSumType, WriteSpan});

}  // namespace
}  // namespace faro::query
