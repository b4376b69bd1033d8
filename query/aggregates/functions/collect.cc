// collect: every cell, in order. It is a list, or where the result is text, the cells with |
// between them.
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

void WriteCollected(Evaluation& of) {
  if (of.computed.is_list) of.out.Add("[");
  of[0].collected->ForEachPiece([&](std::string_view piece) { of.out.Add(piece); });
  if (of.computed.is_list) of.out.Add("]");
}

// The plan makes it a list, where the result can hold one.
constexpr TypeRule kTextType{TypeRule::Source::kNone, [](const Column& /*argument*/) {
                               return CellType{CellKind::kText, CellForm::kText};
                             }};

const bool kHasCollect =
    Register(Function{"collect", Use::Passing, {Part::Kind::kCollect}, &kTextType, WriteCollected});

}  // namespace
}  // namespace faro::query
