// Any text is an expression or a mistake that has a place in it. One that has only literals is then
// checked and evaluated, which tries every function on what the fuzzer writes.
#include <fuzzer/FuzzedDataProvider.h>

#include "query/expressions/compiler.h"
#include "query/expressions/evaluator.h"
#include "tests/fuzz/require.h"

namespace faro::fuzz {
namespace {

using namespace expressions;

class NoColumns final : public Names {
 public:
  std::optional<Meaning> Find(const std::string& /*name*/) override { return std::nullopt; }
  Meaning Require(const std::string& /*name*/) override { throw UsageError("no column"); }
  std::optional<Instruction> Read(uint32_t /*column*/, Reading /*reading*/) override {
    return std::nullopt;
  }
};

// Bytes alone would seldom get past the parser.
std::string WellFormed(FuzzedDataProvider& input, int depth) {  // NOLINT(misc-no-recursion)
  if (depth == 0 || input.ConsumeIntegralInRange(0, 3) == 0) {
    return input.PickValueInArray({"0",
                                   "1",
                                   "-3",
                                   "2.50",
                                   "1e300",
                                   "-9223372036854775808",
                                   "9223372036854775807",
                                   "null",
                                   "true",
                                   "99999999999999999999999999999999999999",
                                   "0.00000000000000000000000000000000001",
                                   "''",
                                   "'a,é'",
                                   "'day'",
                                   "'%_'",
                                   "'(a)|'",
                                   "'%Y %f'",
                                   "date '2024-01-31'",
                                   "timestamp '0001-01-01 00:00:01.5'",
                                   "timestamptz '2024-03-31 01:00:00Z'",
                                   "time '23:59:00'",
                                   "interval 1 month",
                                   "interval '-3 hours'",
                                   "interval 2000000000 day",
                                   "[1, null]",
                                   "['b', 'a']",
                                   "[]"});
  }
  const std::string first = '(' + WellFormed(input, depth - 1) + ')';
  if (input.ConsumeIntegralInRange(0, 9) == 0) {
    return first + input.PickValueInArray({"::int", "::decimal(38, 30)", "::double", "::varchar",
                                           "::date", "::interval", "::timestamptz", "::time"});
  }
  const Overload& overload =
      Overloads()[input.ConsumeIntegralInRange<size_t>(0, Overloads().size() - 1)];
  const std::string name(overload.names.substr(0, overload.names.find(',')));
  if (name[0] < 'a' || name[0] > 'z' || name == "and" || name.ends_with("like"))
    return first + ' ' + name + " (" + WellFormed(input, depth - 1) + ')';
  std::string text = name + '(' + first;
  for (size_t i = 1; i < overload.parameters.size() + (overload.repeats ? 1 : 0); ++i)
    text += ", " + WellFormed(input, depth - 1);
  return text + ')';
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const std::string zone = input.ConsumeBool() ? "Europe/Oslo" : "";
  std::string text = input.ConsumeBool() ? WellFormed(input, 3) : "";
  if (text.empty() || input.ConsumeIntegralInRange(0, 9) == 0)
    text.insert(input.ConsumeIntegralInRange<size_t>(0, text.size()),
                input.ConsumeRandomLengthString());
  try {
    const Syntax syntax = Parse(text);
    Require(syntax.span.begin <= syntax.caret && syntax.span.end <= text.size(),
            "a node lies in its text");
    NoColumns names;
    Program program;
    const uint32_t result = Compile(syntax, text, names, program, zone);
    const Evaluator evaluator(program, size_t{4} << 20);
    const Value& value = evaluator[result][0];
    Require(value.state != Value::kFailed, "a constant that fails is a mistake");
    Arena arena(SIZE_MAX);
    const CellType& type = program[result].type;
    if (value.IsPresent())
      Require(Compare(value, Kept(value, type, arena), type) == 0, "a value equals its copy");
    AsCell(value, type, arena);
  } catch (const Mistake& mistake) {
    Require(mistake.at <= text.size(), "a mistake lies in its text");
    Require(std::string_view(WithCaret(mistake, text, "").what()).ends_with('^'), "it has a caret");
  }
  return 0;
}

}  // namespace faro::fuzz
