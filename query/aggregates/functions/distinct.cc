// distinct: how many different values there are, exactly.
#include "query/aggregates/accumulators/values.h"
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteDistinct(Evaluation& of) {
  uint64_t count = 0;
  std::string previous;
  of.As<Values>(0).Bag().ForEachInOrder([&](std::string_view key) {
    if (key == previous) return;
    previous = key;
    ++count;
  });
  of.out.AddNumber(count);
}

const bool kHasDistinct =
    Register(Function{"distinct", Use::Loosely, {"values"}, &kCountType, WriteDistinct});

}  // namespace
}  // namespace faro::query
