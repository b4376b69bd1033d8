// + - * / // and %, on numbers.
#include <fmt/format.h>

#include <cmath>

#include "query/expressions/builtin.h"
#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

CellType TypeOfSum(const Signature& call) { return CommonType(call[0], call[1]).value_or(call[0]); }

CellType TypeOfProduct(const Signature& call) {
  CellType type = TypeOfSum(call);
  const uint32_t places = uint32_t{call[0].places} + call[1].places;
  if (places > kMostDigits && !IsOpen(type)) {
    throw UsageError(fmt::format("the product would have {} decimal places, and the limit is {}",
                                 places, kMostDigits),
                     "round one side, or cast it to double");
  }
  type.places = static_cast<uint8_t>(std::min(places, kMostDigits));
  return type;
}

CellType TypeOfQuotient(const Signature& call) {
  CellType type = TypeOfSum(call);
  type.places = 0;
  return type;
}

// An open integer may turn out to have places, and is then a decimal.
Value InWord(const Value& number) {
  return number.IsPresent() && !number.FitsWord() && number.places == 0 ? Value::Failure(kOverflow)
                                                                        : number;
}

Value Subtracted(const Value& a, const Value& b) { return Added(a, Negated(b)); }

template <auto kOperation>
Value OfIntegers(const Value& a, const Value& b) {
  return InWord(kOperation(a, b));
}

bool QuickSum(const Value& a, const Value& b, Value& result) {
  int64_t sum = 0;
  const bool overflows = __builtin_add_overflow(a.Word(), b.Word(), &sum);
  result = Value::Exact(sum, a.places);
  return !overflows && AreAlikeWords(a, b);
}

bool QuickDifference(const Value& a, const Value& b, Value& result) {
  int64_t difference = 0;
  const bool overflows = __builtin_sub_overflow(a.Word(), b.Word(), &difference);
  result = Value::Exact(difference, a.places);
  return !overflows && AreAlikeWords(a, b);
}

bool QuickProduct(const Value& a, const Value& b, Value& result) {
  int64_t product = 0;
  const bool overflows = __builtin_mul_overflow(a.Word(), b.Word(), &product);
  result = Value::Exact(product, a.places + b.places);
  return !overflows && (a.state | b.state) == Value::kPresent && a.FitsWord() && b.FitsWord() &&
         result.places <= kMostDigits;
}

bool NeverQuick(const Value& /*a*/, const Value& /*b*/, Value& /*result*/) { return false; }

template <auto kOperation, auto kQuick = NeverQuick>
std::array<Overload, 2> ExactOverloads(std::string_view names, ResultRule rule) {
  return {
      {{names,
        {Takes::kWhole, Takes::kWhole},
        rule,
        Quickly<kQuick, 2, Strict<OfIntegers<kOperation>, 2>>},
       {names, {Takes::kExact, Takes::kExact}, rule, Quickly<kQuick, 2, Strict<kOperation, 2>>}}};
}

template <class Operation>
Value OfReals(const Value& a, const Value& b) {
  return Value::Real(Operation()(a.Float(), b.Float()));
}

Value QuotientOfReals(const Value& a, const Value& b) {
  return b.Float() == 0 ? Value::Null() : Value::Real(std::trunc(a.Float() / b.Float()));
}

Value RemainderOfReals(const Value& a, const Value& b) {
  return Value::Real(std::fmod(a.Float(), b.Float()));
}
Value NegatedInteger(const Value& number) { return InWord(Negated(number)); }
Value NegatedReal(const Value& number) { return Value::Real(-number.Float()); }
Value Itself(const Value& number) { return number; }

Value SizeOfExact(Call& call, const Value& number) {
  if (number.Units() >= 0) return number;
  return call.ResultType().kind == CellKind::kInteger ? NegatedInteger(number) : Negated(number);
}

}  // namespace

std::vector<Overload> ArithmeticBuiltins() {
  using enum Takes;
  std::vector<Overload> all;
  for (const auto& pair : {ExactOverloads<Added, QuickSum>("+", TypeOfSum),
                           ExactOverloads<Subtracted, QuickDifference>("-", TypeOfSum),
                           ExactOverloads<Multiplied, QuickProduct>("*", TypeOfProduct),
                           ExactOverloads<Quotient>("//", TypeOfQuotient),
                           ExactOverloads<Remainder>("%,mod", TypeOfSum)})
    all.insert(all.end(), pair.begin(), pair.end());
  constexpr ResultRule kGivesReal = Always<CellKind::kReal>;
  all.insert(all.end(), {{"+", {kReal, kReal}, kGivesReal, Strict<OfReals<std::plus<>>, 2>},
                         {"-", {kReal, kReal}, kGivesReal, Strict<OfReals<std::minus<>>, 2>},
                         {"*", {kReal, kReal}, kGivesReal, Strict<OfReals<std::multiplies<>>, 2>},
                         {"/", {kReal, kReal}, kGivesReal, Strict<OfReals<std::divides<>>, 2>},
                         {"//", {kReal, kReal}, kGivesReal, Strict<QuotientOfReals, 2>},
                         {"%,mod", {kReal, kReal}, kGivesReal, Strict<RemainderOfReals, 2>},
                         {"-", {kWhole}, LikeArgument<0>, Strict<NegatedInteger, 1>},
                         {"-", {kExact}, LikeArgument<0>, Strict<Negated, 1>},
                         {"-", {kReal}, kGivesReal, Strict<NegatedReal, 1>},
                         {"+", {kExact}, LikeArgument<0>, Strict<Itself, 1>},
                         {"+", {kReal}, kGivesReal, Strict<Itself, 1>},
                         {"abs", {kExact}, LikeArgument<0>, Strict<SizeOfExact, 1>}});
  return all;
}

}  // namespace faro::expressions
