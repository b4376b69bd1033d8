// min, max, first and last: each is one row's cell, as it was typed.
#include "query/aggregates/accumulators/pick.h"

#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WritePicked(Evaluation& of) { of.out.AddCell(of.As<Pick>(0).Picked()); }

const bool kHasMin = Register(Function{"min", Use::Comparing, {"min"}, &kOwnType, WritePicked});
const bool kHasMax = Register(Function{"max", Use::Comparing, {"max"}, &kOwnType, WritePicked});
const bool kHasFirst = Register(Function{"first", Use::Passing, {"first"}, &kOwnType, WritePicked});
const bool kHasLast = Register(Function{"last", Use::Passing, {"last"}, &kOwnType, WritePicked});

}  // namespace
}  // namespace faro::query
