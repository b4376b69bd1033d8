// Functions of lists and structs. Places count from 1, or if they are negative, back from the end.
#include <fmt/format.h>

#include "query/expressions/builtin.h"
#include "query/expressions/builtins/characters.h"
#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

CellType TypeOfElement(const Signature& call) { return call[0].children[0]; }
CellType TypeOfPieces(const Signature& /*call*/) { return ListOf(TypeOf(CellKind::kText)); }

CellType TypeOfItems(const Signature& call) {
  CellType element = TypeOf(CellKind::kNull);
  for (const Instruction* item : call.arguments)
    element = CommonType(element, item->type).value_or(element);
  return ListOf(std::move(element));
}

CellType TypeOfTotal(const Signature& call) {
  const CellType& element = call[0].children[0];
  if (element.kind == CellKind::kNull || IsNumeric(element.kind)) return element;
  throw UsageError("list_sum takes a list of numbers, and an element of this one is " +
                   Describe(element));
}

CellType TypeOfField(const Signature& call) {
  if (call[0].kind != CellKind::kStruct) throw UsageError(Describe(call[0]) + " has no fields");
  const std::string_view name = call.Literal(1).value_or("");
  std::vector<std::string_view> names;
  for (const CellType& field : call[0].children) {
    if (field.name == name) return Widened(field);
    names.push_back(field.name);
  }
  throw UsageError("the struct has no field " + raw::Quote(name),
                   fmt::format("its fields are {}", fmt::join(names, ", ")));
}

Value Field(Call& call, const Value& json, const Value& name) try {
  const JsonValue object = ParseJson(json.View());
  const JsonValue* const field = object.Find(name.View());
  return field != nullptr ? OfJson(*field, call.ResultType(), *call.arena) : Value::Null();
} catch (const Error&) {
  return Value::Failure("is not of a struct");
}

Value ListOfArguments(Call& call, size_t row) {
  const Value* const absent = call.FirstAbsent(row);
  if (absent != nullptr && absent->state == Value::kFailed) return *absent;
  const std::span<Value> items = call.arena->Values(call.arguments.size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = call.arguments[i][row];
  return Value::List(items);
}

// From 0, and perhaps outside the list.
int64_t IndexOf(const Value& place, int64_t size) {
  return CountIn(place) + (CountIn(place) < 0 ? size : -1);
}

Value LengthOfList(const Value& list) { return Value::Exact(std::ssize(list.Items())); }

Value ElementAt(const Value& list, const Value& place) {
  const auto index = static_cast<size_t>(IndexOf(place, std::ssize(list.Items())));
  return index < list.Items().size() ? list.Items()[index] : Value::Null();
}

Value SliceOfList(const Value& list, const Value& first, const Value& last) {
  const int64_t size = std::ssize(list.Items());
  const int64_t begin = std::clamp<int64_t>(IndexOf(first, size), 0, size);
  const int64_t end = std::clamp(IndexOf(last, size) + 1, begin, size);
  return Value::List({list.Items().begin() + begin, list.Items().begin() + end});
}

Value SliceOfText(const Value& text, const Value& first, const Value& last) {
  const int64_t size = CountCharacters(text.View());
  return Value::Text(Characters(text.View(), IndexOf(first, size), IndexOf(last, size) + 1));
}

Value CharacterAt(const Value& text, const Value& place) { return SliceOfText(text, place, place); }

Value PlaceInList(Call& call, const Value& list, const Value& sought) {
  for (const Value& item : list.Items()) {
    if (item.IsPresent() && Compare(item, sought, call.TypeOfArgument(1)) == 0)
      return Value::Exact(&item - list.Items().data() + 1);
  }
  return Value::Null();
}

Value HasElement(Call& call, const Value& list, const Value& sought) {
  return Value::Truth(PlaceInList(call, list, sought).IsPresent());
}

// A list that is null counts as empty.
template <bool kIsElement>
Value Appended(Call& call, size_t row) {
  const Value* const absent = call.FirstAbsent(row);
  if (absent != nullptr && absent->state == Value::kFailed) return *absent;
  const auto items_of = [](const Value& list) {
    return list.IsPresent() ? list.Items() : std::span<const Value>();
  };
  const std::span<const Value> first = items_of(call.arguments[0][row]);
  const std::span<const Value> second = kIsElement
                                            ? std::span<const Value>(&call.arguments[1][row], 1)
                                            : items_of(call.arguments[1][row]);
  const std::span<Value> items = call.arena->Values(first.size() + second.size());
  std::ranges::copy(second, std::ranges::copy(first, items.begin()).out);
  return Value::List(items);
}

// Nulls go last.
Value Sorted(Call& call, const Value& list) {
  const std::span<Value> items = call.arena->Values(list.Items().size());
  std::ranges::copy(list.Items(), items.begin());
  std::ranges::stable_sort(items, [&](const Value& a, const Value& b) {
    return a.IsPresent() &&
           (!b.IsPresent() || Compare(a, b, call.TypeOfArgument(0).children[0]) < 0);
  });
  return Value::List(items);
}

Value DistinctElements(Call& call, const Value& list) {
  const std::span<const Value> sorted = Sorted(call, list).Items();
  const std::span<Value> items = call.arena->Values(sorted.size());
  size_t count = 0;
  for (const Value& item : sorted) {
    if (item.IsPresent() &&
        (count == 0 || Compare(items[count - 1], item, call.TypeOfArgument(0).children[0]) != 0))
      items[count++] = item;
  }
  return Value::List(items.first(count));
}

template <int kSign>
Value UtmostElement(Call& call, const Value& list) {
  Value best = Value::Null();
  for (const Value& item : list.Items()) {
    if (item.IsPresent() &&
        (!best.IsPresent() || kSign * Compare(item, best, call.ResultType()) > 0))
      best = item;
  }
  return best;
}

Value Total(Call& call, const Value& list) {
  const CellKind kind = call.ResultType().kind;
  Value total = Value::Null();
  for (const Value& item : list.Items()) {
    if (!item.IsPresent() || total.state == Value::kFailed) continue;
    total = !total.IsPresent()        ? item
            : kind == CellKind::kReal ? Value::Real(total.Float() + item.Float())
                                      : Added(total, item);
  }
  return kind == CellKind::kInteger && total.IsPresent() && !total.FitsWord()
             ? Value::Failure(kOverflow)
             : total;
}

Value Pieces(Call& call, const Value& text, const Value& separator) {
  size_t count = 0;
  ForEachPiece(text.View(), separator.View(), [&](std::string_view /*piece*/) { ++count; });
  const std::span<Value> items = call.arena->Values(std::exchange(count, 0));
  ForEachPiece(text.View(), separator.View(),
               [&](std::string_view piece) { items[count++] = Value::Text(piece); });
  return Value::List(items);
}

Value JoinedElements(Call& call, const Value& list, const Value& separator) {
  std::string text;
  bool is_first = true;
  for (const Value& item : list.Items()) {
    if (!item.IsPresent()) continue;
    if (text.size() > call.arena->Limit()) throw Arena::Full();
    if (!std::exchange(is_first, false)) text += separator.View();
    text += AsText(item, call.TypeOfArgument(0).children[0], *call.arena);
  }
  return is_first && list.Items().size() != 0 ? Value::Null() : Value::Text(call.arena->Keep(text));
}

}  // namespace

std::vector<Overload> ListBuiltins() {
  using enum Takes;
  constexpr ResultRule kGivesText = Always<CellKind::kText>;
  constexpr ResultRule kGivesInteger = Always<CellKind::kInteger>;
  return {{"list_value", {kSame}, TypeOfItems, ByRow<ListOfArguments>, 1, true},
          {"length,len,array_length", {kList}, kGivesInteger, Strict<LengthOfList, 1>},
          {"list_extract", {kList, kWhole}, TypeOfElement, Strict<ElementAt, 2>},
          {"list_extract", {kText, kWhole}, kGivesText, Strict<CharacterAt, 2>},
          {"list_slice", {kList, kWhole, kWhole}, LikeArgument<0>, Strict<SliceOfList, 3>},
          {"list_slice", {kText, kWhole, kWhole}, kGivesText, Strict<SliceOfText, 3>},
          {"list_contains,list_has,contains",
           {kSameList, kElement},
           Always<CellKind::kBool>,
           Strict<HasElement, 2>},
          {"list_position", {kSameList, kElement}, kGivesInteger, Strict<PlaceInList, 2>},
          {"list_append", {kSameList, kElement}, LikeArgument<0>, ByRow<Appended<true>>},
          {"list_concat", {kSameList, kSameList}, LikeArgument<0>, ByRow<Appended<false>>},
          {"list_sort", {kList}, LikeArgument<0>, Strict<Sorted, 1>},
          {"list_distinct", {kList}, LikeArgument<0>, Strict<DistinctElements, 1>},
          {"list_min", {kList}, TypeOfElement, Strict<UtmostElement<-1>, 1>},
          {"list_max", {kList}, TypeOfElement, Strict<UtmostElement<1>, 1>},
          {"list_sum", {kList}, TypeOfTotal, Strict<Total, 1>},
          {"string_split,str_split,split", {kText, kText}, TypeOfPieces, Strict<Pieces, 2>},
          {"array_to_string", {kList, kText}, kGivesText, Strict<JoinedElements, 2>},
          {"struct_extract,list_extract", {kAny, kText}, TypeOfField, Strict<Field, 2>}};
}

}  // namespace faro::expressions
