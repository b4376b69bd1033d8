// min, max, first and last: each is one row's cell, as it was typed.
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WritePicked(Evaluation& of) { of.out.AddCell(of[0].cell.Get()); }

const bool kHasMin =
    Register(Function{"min", Use::Comparing, {Part::Kind::kMin}, &kOwnType, WritePicked});
const bool kHasMax =
    Register(Function{"max", Use::Comparing, {Part::Kind::kMax}, &kOwnType, WritePicked});
const bool kHasFirst =
    Register(Function{"first", Use::Passing, {Part::Kind::kFirst}, &kOwnType, WritePicked});
const bool kHasLast =
    Register(Function{"last", Use::Passing, {Part::Kind::kLast}, &kOwnType, WritePicked});

}  // namespace
}  // namespace faro::query
