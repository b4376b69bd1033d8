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

template <auto kOperation>
std::array<Overload, 2> ExactOverloads(std::string_view names, ResultRule rule) {
  return {{{names, {Takes::kWhole, Takes::kWhole}, rule, Strict<OfIntegers<kOperation>, 2>},
           {names, {Takes::kExact, Takes::kExact}, rule, Strict<kOperation, 2>}}};
}

template <class Operation>
Value OfReals(const Value& a, const Value& b) {
  return Value::Real(Operation()(a.real, b.real));
}

Value QuotientOfReals(const Value& a, const Value& b) {
  return b.real == 0 ? Value::Null() : Value::Real(std::trunc(a.real / b.real));
}

Value RemainderOfReals(const Value& a, const Value& b) {
  return Value::Real(std::fmod(a.real, b.real));
}
Value NegatedInteger(const Value& number) { return InWord(Negated(number)); }
Value NegatedReal(const Value& number) { return Value::Real(-number.real); }
Value Itself(const Value& number) { return number; }

Value SizeOfExact(Call& call, const Value& number) {
  if (number.Units() >= 0) return number;
  return call.ResultType().kind == CellKind::kInteger ? NegatedInteger(number) : Negated(number);
}

}  // namespace

std::vector<Overload> ArithmeticBuiltins() {
  using enum Takes;
  std::vector<Overload> all;
  for (const auto& pair :
       {ExactOverloads<Added>("+", TypeOfSum), ExactOverloads<Subtracted>("-", TypeOfSum),
        ExactOverloads<Multiplied>("*", TypeOfProduct),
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
