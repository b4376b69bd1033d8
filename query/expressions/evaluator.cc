#include "query/expressions/evaluator.h"

#include <fmt/format.h>

#include "query/expressions/exact.h"

namespace faro::expressions {
namespace {

constexpr const char* kUnsettledCell = "could be read in two ways";
constexpr const char* kTimeAmongDates = "has a time, and the column's first rows have only dates";

std::string ZoneFor(const Instruction& instruction, const Program& program) {
  for (const uint32_t argument : instruction.arguments) {
    if (program[argument].type.kind == CellKind::kZonedTime) return program[argument].type.zone;
  }
  return instruction.type.zone;
}

Value OfShortSeconds(ShortNumber seconds) {
  if (seconds.places == 0) return Value::Of(Moment{seconds.units, 0});
  const int64_t whole = WholeSeconds(seconds);
  const int64_t rest = seconds.units - whole * kPowersOfTen[seconds.places];
  return Value::Of(Moment{whole, seconds.places <= 9 ? rest * kPowersOfTen[9 - seconds.places]
                                                     : rest / kPowersOfTen[seconds.places - 9]});
}

Value CheckedDate(const Value& value, const CellType& type) {
  const bool has_time =
      type.kind == CellKind::kDate && value.IsPresent() &&
      (value.AsMoment().nanos != 0 || value.AsMoment().seconds % kSecondsInDay != 0);
  return has_time ? Value::Failure(kTimeAmongDates) : value;
}

}  // namespace

std::span<const Overload> Overloads() {
  static const std::vector<Overload> kAll = [] {
    std::vector<Overload> all;
    for (const auto builtins : {ArithmeticBuiltins, LogicBuiltins, NumberBuiltins, TextBuiltins,
                                PatternBuiltins, TimeBuiltins, ListBuiltins})
      std::ranges::move(builtins(), std::back_inserter(all));
    return all;
  }();
  return kAll;
}

Evaluator::Evaluator(const Program& program, size_t most_bytes)
    : program_(program), constants_(most_bytes), arena_(most_bytes) {
  const auto size_of = [](const Instruction& each) {
    return each.is_constant ? 1 : raw::kBatchRecords;
  };
  size_t size = 0;
  for (const Instruction& instruction : program) size += size_of(instruction);
  values_.resize(size + raw::kPadding / sizeof(Value) + 1);
  Value* values = values_.data();
  for (const Instruction& instruction : program) {
    const auto position = static_cast<uint32_t>(calls_.size());
    Call call{{},
              {std::exchange(values, values + size_of(instruction)), size_of(instruction) - 1,
               &instruction},
              position,
              instruction.is_constant ? &constants_ : &arena_,
              Clocks(ZoneFor(instruction, program)),
              {}};
    for (const uint32_t argument : instruction.arguments)
      call.arguments.push_back((*this)[argument]);
    kernels_.push_back(instruction.kind == Instruction::Kind::kCall
                           ? Overloads()[instruction.overload].kernel
                           : nullptr);
    if (instruction.kind == Instruction::Kind::kLiteral) {
      call.result[0] = call.Own(
          OfText(constants_.Keep(instruction.text), instruction.type, call.clocks, constants_));
    } else if (instruction.is_constant) {
      kernels_.back()(call, std::array<uint16_t, 1>{});
    }
    calls_.push_back(std::move(call));
  }
}

void Evaluator::Begin(const raw::Rows& rows) {
  rows_ = rows;
  arena_.Clear();
}

void Evaluator::Load(Call& call, Selection rows) {
  const Instruction& load = *call.result.instruction;
  const Column& column = load.column;
  const CellKind kind = load.type.kind;
  Value* const values = call.result.values;
  const Cell* cells = rows_.cells + column.cell;
  size_t stride = rows_.width;
  if (kind == CellKind::kText && !IsBinary(column)) {
    for (const size_t row : rows) {
      const Cell cell = cells[row * stride];
      values[row].Set(cell.IsNull() ? Value::Null() : Value::Text(cell.View()));
    }
    return;
  }
  if (IsBinary(column) && kind == CellKind::kReal && column.cell_type.kind == kind &&
      ValueSize(column.cell_type) == sizeof(double)) {
    for (const size_t row : rows) {
      double real = NAN;
      if (cells[row * stride].size != 0) std::memcpy(&real, cells[row * stride].data, sizeof real);
      values[row].Set(Value::Real(real));
    }
    return;
  }
  if (rows.size() != rows_.count) {
    for (size_t i = 0; i < rows.size(); ++i) gathered_[i] = cells[rows[i] * stride];
    std::tie(cells, stride) = std::pair(gathered_.data(), 1);
  }
  const std::span numbers = std::span(numbers_).first(rows.size());
  const bool has_fast_path = IsNumeric(kind) || IsMoment(kind);
  if (has_fast_path) ReadShorts(column, cells, stride, numbers);
  const auto load_each = [&](auto of_short) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (has_fast_path && numbers[i].places != kNotShort) [[likely]] {
        values[rows[i]].Set(call.Own(of_short(numbers[i])));
      } else {
        values[rows[i]] = call.Own(LoadCarefully(load, cells[i * stride]));
      }
    }
  };
  if (IsExact(kind)) {
    load_each([](ShortNumber number) { return Value::Exact(number.units, number.places); });
  } else if (kind == CellKind::kReal) {
    load_each([](ShortNumber number) {
      return Value::Real(AsReal(Value::Exact(number.units, number.places)));
    });
  } else {
    load_each([&](ShortNumber seconds) { return CheckedDate(OfShortSeconds(seconds), load.type); });
  }
}

[[gnu::noinline]] Value Evaluator::LoadCarefully(const Instruction& load, Cell cell) try {
  static const Clocks kUtc("");
  const Column& column = load.column;
  const CellKind kind = load.type.kind;
  if (cell.IsNull()) return Value::Null();
  if (kind == CellKind::kUnknown)
    return IsMissing(column, cell) ? Value::Null() : Value::Truth(true);
  if (HasBinaryCells(kind)) {
    const std::optional<Number> number = reader_.Read(column, cell.View());
    return number ? CheckedDate(OfNumber(*number, load.type), load.type) : Value::Null();
  }
  if (kind == CellKind::kBool && IsMissingWord(Trim(cell.View()))) return Value::Null();
  const Value value = OfText(cell.View(), load.type, kUtc, arena_);
  return value.state == Value::kFailed ? Value::Failure(kMisfitCell.data()) : value;
} catch (const BadRecord&) {
  return Value::Failure(kMisfitCell.data());
} catch (const Error&) {
  return Value::Failure(kUnsettledCell);
}

std::optional<uint16_t> Evaluator::Store(uint32_t instruction, const CellType& type, Selection rows,
                                         Cell* cells, size_t stride) {
  const Register values = (*this)[instruction];
  if (IsOpen(type)) {
    char* text = arena_.Room(rows.size() * (kMostDigits + 3));
    for (const size_t row : rows) {
      char* const end = values[row].IsPresent()
                            ? PrintExact(text, values[row], type.decimal_comma ? ',' : '.')
                            : text;
      *std::exchange(cells, cells + stride) = Cell::Of({std::exchange(text, end), end});
    }
    return std::nullopt;
  }
  // A number's bytes are those that open its value, and the registers are padded.
  const bool is_in_place = type.form == CellForm::kBinary && IsNumeric(type.kind);
  const size_t size = ValueSize(type);
  for (size_t i = 0; i < rows.size(); ++i, cells += stride) {
    const Value& value = values[rows[i]];
    if (is_in_place && (type.kind != CellKind::kDecimal || value.places == type.places)) {
      *cells = {reinterpret_cast<const char*>(&value), value.IsPresent() ? size : 0};
    } else if (const std::optional<Cell> cell = AsCell(value, type, arena_)) {
      *cells = *cell;
    } else {
      return static_cast<uint16_t>(i);
    }
  }
  return std::nullopt;
}

void Evaluator::Raise(const Value& failure, size_t row) {
  constexpr size_t kLongestShown = 80;
  const Instruction& failed = program_[failure.places];
  if (failed.kind == Instruction::Kind::kColumn) {
    const std::string_view cell = rows_[row][failed.column.cell].View();
    if (HasBinaryCells(failed.type.kind)) reader_.Read(failed.column, cell);
    const std::string cited = Cite(failed.column, cell);
    if (failure.Reason() == kMisfitCell.data())
      throw BadRecord(fmt::format("{} is not {}", cited, Describe(failed.type)));
    const bool is_time = failure.Reason() == kTimeAmongDates;
    throw FatalError(
        fmt::format("{} {}", cited, is_time ? kTimeAmongDates : kOutOfRange),
        "give --types " + ShellQuote(failed.column.name + (is_time ? "=datetime" : "=float")));
  }
  Arena scratch(SIZE_MAX);
  std::vector<std::string> operands;
  for (const Register& argument : calls_[failure.places].arguments) {
    if (!argument[row].IsPresent() || operands.size() == 4) continue;
    const CellType& type = argument.instruction->type;
    const std::string_view text = AsText(argument[row], type, scratch);
    operands.push_back(type.kind == CellKind::kText ? raw::Quote(text)
                                                    : Legible(text, kLongestShown));
  }
  if (failed.kind == Instruction::Kind::kLiteral)
    throw BadRecord(fmt::format("{} is not {}", raw::Quote(failed.text), Describe(failed.type)));
  throw BadRecord(
      fmt::format("{} {}, for {}{}", Legible(failed.text, kLongestShown), failure.Reason(),
                  fmt::join(operands, " and "),
                  std::string_view(failure.Reason()) != kOverflow ? ""
                  : failed.type.kind == CellKind::kInteger
                      ? "; an integer has 64 bits, so cast one to decimal(38) or double"
                      : "; a decimal has 38 digits, so round one, or cast it to double"));
}

}  // namespace faro::expressions
