// Comparisons, and, or, not, and whatever chooses among its arguments or converts one.
#include "query/expressions/evaluator.h"
#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

CellType TypeOfChoice(const Signature& call, size_t first, size_t step) {
  CellType type = call[call.arguments.size() - 1];
  for (size_t i = first; i < call.arguments.size(); i += step)
    type = CommonType(type, call[i]).value_or(type);
  return type;
}
CellType TypeOfAll(const Signature& call) { return TypeOfChoice(call, 0, 1); }
CellType TypeOfCase(const Signature& call) { return TypeOfChoice(call, 1, 2); }

int OrderOfExacts(const Call& /*call*/, const Value& a, const Value& b) {
  return CompareExact(a, b);
}
int OrderOfReals(const Call& /*call*/, const Value& a, const Value& b) {
  return static_cast<int>(a.Float() > b.Float()) - static_cast<int>(a.Float() < b.Float());
}
int OrderOfAny(const Call& call, const Value& a, const Value& b) {
  const CellType& type = call.TypeOfArgument(0);
  return type.kind == CellKind::kText ? a.View().compare(b.View()) : Compare(a, b, type);
}

template <auto kOrder, class Accepts>
Value Compared(Call& call, const Value& a, const Value& b) {
  return Value::Truth(Accepts()(kOrder(call, a, b), 0));
}

template <class Accepts>
bool QuickComparison(const Value& a, const Value& b, Value& result) {
  result = Value::Truth(Accepts()(a.Word(), b.Word()));
  return AreAlikeWords(a, b);
}

// With no branch on the text, if it is short.
bool AreSameText(std::string_view a, std::string_view b) {
  if (b.size() > sizeof(uint64_t)) return a == b;
  return (static_cast<int>(a.size() == b.size()) &
          static_cast<int>(raw::Prefix(a.data(), b.size()) == raw::Prefix(b.data(), b.size()))) !=
         0;
}

// Numbers have kernels of their own, for speed.
template <class Accepts>
void AddComparison(std::string_view name, std::vector<Overload>& all) {
  using enum Takes;
  constexpr ResultRule kRule = Always<CellKind::kBool>;
  all.insert(all.end(),
             {{name, {kSameReal, kSameReal}, kRule, Strict<Compared<OrderOfReals, Accepts>, 2>},
              {name,
               {kSameExact, kSameExact},
               kRule,
               Quickly<QuickComparison<Accepts>, 2, Strict<Compared<OrderOfExacts, Accepts>, 2>>},
              {name, {kSame, kSame}, kRule, Strict<Compared<OrderOfAny, Accepts>, 2>}});
}

// The side that decides the result hides a failure on the other.
template <bool kDecider>
Value AndOr(Call& call, size_t row) {
  const Value& a = call.arguments[0][row];
  const Value& b = call.arguments[1][row];
  if ((a.IsPresent() && a.IsTrue() == kDecider) || (b.IsPresent() && b.IsTrue() == kDecider))
    return Value::Truth(kDecider);
  return a.state >= b.state ? a : b;
}

Value Not(const Value& truth) { return Value::Truth(!truth.IsTrue()); }

Value IsNull(Call& call, size_t row) {
  const Value& value = call.arguments[0][row];
  return value.state == Value::kFailed ? value : Value::Truth(!value.IsPresent());
}

Value IsDistinct(Call& call, size_t row) {
  const Value& a = call.arguments[0][row];
  const Value& b = call.arguments[1][row];
  const Value* const absent = call.FirstAbsent(row);
  if (absent == nullptr) return Value::Truth(OrderOfAny(call, a, b) != 0);
  return absent->state == Value::kFailed ? *absent : Value::Truth(a.state != b.state);
}

// The constants of an IN are sorted once.
struct Choices {
  std::vector<Value> constants;
  std::vector<Register> others;  // With any null.
};

Value IsIn(Call& call, size_t row) {
  const auto less = [&](const Value& a, const Value& b) { return OrderOfAny(call, a, b) < 0; };
  if (!call.prepared.has_value()) {
    auto& choices = call.prepared.emplace<Choices>();
    for (const Register& choice : std::span(call.arguments).subspan(1)) {
      choice.instruction->is_constant&& choice[0].IsPresent()
          ? choices.constants.push_back(choice[0])
          : choices.others.push_back(choice);
    }
    std::ranges::sort(choices.constants, less);
  }
  const Choices& choices = *std::any_cast<Choices>(&call.prepared);
  const Value& value = call.arguments[0][row];
  if (!value.IsPresent()) return value;
  if (std::ranges::binary_search(choices.constants, value, less)) return Value::Truth(true);
  Value result = Value::Truth(false);
  for (const Register& choice : choices.others) {
    if (choice[row].IsPresent() && OrderOfAny(call, value, choice[row]) == 0)
      return Value::Truth(true);
    if (choice[row].state > result.state) result = choice[row];
  }
  return result;
}

// The usual IN, of a few words.
void IsAmongTexts(Call& call, Selection rows) {
  constexpr size_t kMostTried = 8;
  const std::span choices = std::span(call.arguments).subspan(1);
  const auto is_word = [](const Register& choice) {
    return choice.instruction->is_constant && choice[0].IsPresent();
  };
  if (call.TypeOfArgument(0).kind != CellKind::kText || choices.size() > kMostTried ||
      !std::ranges::all_of(choices, is_word))
    return ByRow<IsIn>(call, rows);
  const Register values = call.arguments[0];
  const Register results = call.result;
  for (const size_t row : rows)
    results[row].Set(values[row].IsPresent() ? Value::Truth(false) : values[row]);
  for (const Register& choice : choices) {
    const std::string_view word = choice[0].View();
    for (const size_t row : rows) {
      if (values[row].IsPresent())
        results[row].low |= static_cast<uint64_t>(AreSameText(values[row].View(), word));
    }
  }
}

Value Case(Call& call, size_t row) {
  for (size_t i = 0; i + 1 < call.arguments.size(); i += 2) {
    const Value& condition = call.arguments[i][row];
    if (condition.state == Value::kFailed) return condition;
    if (condition.IsTrue()) return call.arguments[i + 1][row];
  }
  return call.arguments.back()[row];
}

Value Coalesce(Call& call, size_t row) {
  for (const Register& argument : call.arguments) {
    if (argument[row].state != Value::kNull) return argument[row];
  }
  return Value::Null();
}

// It passes over nulls.
template <int kSign>
Value Utmost(Call& call, size_t row) {
  const Value* best = &call.arguments[0][row];
  for (const Register& argument : std::span(call.arguments).subspan(1)) {
    const Value& value = argument[row];
    if (best->state == Value::kFailed || value.state == Value::kNull) continue;
    if (!best->IsPresent() || !value.IsPresent() || kSign * OrderOfAny(call, value, *best) > 0)
      best = &value;
  }
  return *best;
}

template <int kSign>
bool QuickUtmost(const Value& a, const Value& b, Value& result) {
  result = Value::Exact(kSign > 0 ? std::max(a.Word(), b.Word()) : std::min(a.Word(), b.Word()),
                        a.places);
  return AreAlikeWords(a, b);
}

Value Casted(Call& call, const Value& value) {
  if (call.ResultType().kind == CellKind::kReal && IsExact(call.TypeOfArgument(0).kind))
    return Value::Real(AsReal(value));
  return Cast(value, call.TypeOfArgument(0), call.ResultType(), call.clocks, *call.arena);
}

// A cell that does not fit its column is a text that cannot be converted.
Value TriedCast(Call& call, size_t row) {
  const Value& value = call.arguments[0][row];
  if (value.IsPresent()) {
    const Value result = Casted(call, value);
    return result.IsPresent() ? result : Value::Null();
  }
  const bool is_misfit = value.state == Value::kFailed && value.Reason() == kMisfitCell.data() &&
                         call.arguments[0].instruction->kind == Instruction::Kind::kColumn;
  return is_misfit ? Value::Null() : value;
}

}  // namespace

std::vector<Overload> LogicBuiltins() {
  using enum Takes;
  constexpr ResultRule kGivesBool = Always<CellKind::kBool>;
  std::vector<Overload> all = {{"and", {kBool, kBool}, kGivesBool, ByRow<AndOr<false>>},
                               {"or", {kBool, kBool}, kGivesBool, ByRow<AndOr<true>>},
                               {"not", {kBool}, kGivesBool, Strict<Not, 1>},
                               {"is null", {kPresence}, kGivesBool, ByRow<IsNull>},
                               {"is distinct from", {kSame, kSame}, kGivesBool, ByRow<IsDistinct>},
                               {"in", {kSame}, kGivesBool, IsAmongTexts, 0, true},
                               {"case", {kBool, kSame, kSame}, TypeOfCase, ByRow<Case>, 0, true},
                               {"coalesce", {kSame}, TypeOfAll, ByRow<Coalesce>, 0, true},
                               {"ifnull", {kSame, kSame}, TypeOfAll, ByRow<Coalesce>},
                               {"greatest",
                                {kSameExact, kSameExact},
                                TypeOfAll,
                                Quickly<QuickUtmost<1>, 2, ByRow<Utmost<1>>>},
                               {"greatest", {kSame}, TypeOfAll, ByRow<Utmost<1>>, 0, true},
                               {"least",
                                {kSameExact, kSameExact},
                                TypeOfAll,
                                Quickly<QuickUtmost<-1>, 2, ByRow<Utmost<-1>>>},
                               {"least", {kSame}, TypeOfAll, ByRow<Utmost<-1>>, 0, true},
                               // The compiler gives these two their types.
                               {"cast", {kAny}, nullptr, Strict<Casted, 1>},
                               {"try_cast", {kAny}, nullptr, ByRow<TriedCast>}};
  AddComparison<std::equal_to<>>("=", all);
  AddComparison<std::not_equal_to<>>("!=", all);
  AddComparison<std::less<>>("<", all);
  AddComparison<std::less_equal<>>("<=", all);
  AddComparison<std::greater<>>(">", all);
  AddComparison<std::greater_equal<>>(">=", all);
  return all;
}

}  // namespace faro::expressions
