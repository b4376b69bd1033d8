// stddev: of a sample, as SQL's. Its sums are exact, so no digit is lost to cancellation.
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteDeviation(Evaluation& of) {
  const uint64_t count = of[0].summed;
  if (count < 2) return;
  const Operand sum = of[0].sum.AsOperand();
  of.term.Set(sum);
  of.term.Multiply(sum);
  of.result.Set(of[1].sum.AsOperand());
  of.result.Multiply(ShortNumber{static_cast<int64_t>(count), 0});
  of.result.Add(of.term.AsOperand(), -1);
  of.result.TakeRootOfShare(count, count - 1);
  of.Write(of.result);
}

const bool kHasDeviation = Register(Function{
    "stddev", Use::Summing, {Part::Kind::kSum, Part::Kind::kSquares}, &kMeanType, WriteDeviation});

}  // namespace
}  // namespace faro::query
