// sum and mean, both exact.
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteSum(Evaluation& of) {
  if (of[0].summed != 0) of.Write(of[0].sum);
}

void WriteMean(Evaluation& of) {
  if (of[0].summed == 0) return;
  of.result.Set(of[0].sum.AsOperand());
  of.result.DivideBy(of[0].summed);
  of.Write(of.result);
}

const bool kHasSum =
    Register(Function{"sum", Use::Summing, {Part::Kind::kSum}, &kSumType, WriteSum});
const bool kHasMean =
    Register(Function{"mean", Use::Summing, {Part::Kind::kSum}, &kMeanType, WriteMean});

}  // namespace
}  // namespace faro::query
