// sum and mean, both exact.
#include "query/aggregates/accumulators/sum.h"

#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteSum(Evaluation& of) {
  if (of.As<Sum>(0).Count() != 0) of.Write(of.As<Sum>(0).Total());
}

void WriteMean(Evaluation& of) {
  if (of.As<Sum>(0).Count() == 0) return;
  of.result.Set(of.As<Sum>(0).Total().AsOperand());
  of.result.DivideBy(of.As<Sum>(0).Count());
  of.Write(of.result);
}

const bool kHasSum = Register(Function{"sum", Use::Summing, {"sum"}, &kSumType, WriteSum});
const bool kHasMean = Register(Function{"mean", Use::Summing, {"sum"}, &kMeanType, WriteMean});

}  // namespace
}  // namespace faro::query
