// stddev: of a sample, as SQL's. Its sums are exact, so no digit is lost to cancellation.
#include "query/aggregates/accumulators/sum.h"
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteDeviation(Evaluation& of) {
  const uint64_t count = of.As<Sum>(0).Count();
  if (count < 2) return;
  const Operand sum = of.As<Sum>(0).Total().AsOperand();
  of.term.Set(sum);
  of.term.Multiply(sum);
  of.result.Set(of.As<Sum>(1).Total().AsOperand());
  of.result.Multiply(ShortNumber{static_cast<int64_t>(count), 0});
  of.result.Add(of.term.AsOperand(), -1);
  of.result.TakeRootOfShare(count, count - 1);
  of.Write(of.result);
}

const bool kHasDeviation =
    Register(Function{"stddev", Use::Summing, {"sum", "squares"}, &kMeanType, WriteDeviation});

}  // namespace
}  // namespace faro::query
