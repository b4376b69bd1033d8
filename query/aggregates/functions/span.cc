// span: the greatest value less the least, in seconds for times.
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteSpan(Evaluation& of) {
  if (of[0].cell.Get().IsNull()) return;
  of.result.Clear();
  for (const size_t end : {0U, 1U}) {
    const std::string_view cell = of[end].cell.Get().View();
    of.result.Add(ReadOperand(of.cells, of.computed.column, cell), end == 0 ? -1 : 1);
  }
  of.Write(of.result);
}

const bool kHasSpan = Register(
    Function{"span", Use::Subtracting, {Part::Kind::kMin, Part::Kind::kMax}, &kSumType, WriteSpan});

}  // namespace
}  // namespace faro::query
