#include "query/expressions/terms.h"

#include "query/expressions/overloads.h"

namespace faro::expressions {

Reading ReadingFor(const CellType& type) {
  if (IsNumeric(type.kind)) return Reading::kNumber;
  if (HasDate(type.kind)) return Reading::kMoment;
  return type.kind == CellKind::kText ? Reading::kText : Reading::kNatural;
}

Term Terms::Add(const Syntax& syntax, Instruction instruction) {
  const auto number = static_cast<uint32_t>(program_.size());
  program_.push_back(std::move(instruction));
  carets_[number] = syntax.caret;
  return {&syntax, {.number = number}};
}

Term Terms::Literal(const Syntax& syntax, CellType type) {
  return Add(syntax, {.type = std::move(type), .text = syntax.text, .is_constant = true});
}

Term Terms::Retyped(const Term& string, CellType type) {
  if (IsLength(type.kind)) {
    const std::optional<Value> length = ParseLength(string.syntax->text);
    const bool has_months = !length || !length->IsPresent() || length->AsLength().months != 0;
    type = expressions::TypeOf(has_months ? CellKind::kInterval : CellKind::kDuration);
  }
  return Literal(*string.syntax, std::move(type));
}

Term Terms::Call(const Syntax& syntax, uint32_t overload, std::vector<uint32_t> arguments,
                 CellType type) {
  constexpr uint32_t kLongestKept = 100;
  Instruction call{
      .kind = Instruction::Kind::kCall,
      .type = std::move(type),
      .text = std::string(text_.substr(
          syntax.span.begin, std::min(syntax.span.end - syntax.span.begin, kLongestKept))),
      .overload = overload,
      .arguments = std::move(arguments),
      .is_constant = true};
  for (const uint32_t argument : call.arguments) {
    call.is_constant = call.is_constant && program_[argument].is_constant;
    call.uses_state = call.uses_state || program_[argument].uses_state;
  }
  return Add(syntax, std::move(call));
}

std::optional<uint32_t> Terms::Read(const Term& term, Reading reading) {
  if (!term.meaning.is_column) return std::nullopt;
  std::optional<Instruction> load =
      ShowingAt(term.syntax->span.begin, [&] { return names_.Read(term.meaning.number, reading); });
  if (!load) return std::nullopt;
  const auto same = std::ranges::find_if(program_, [&](const Instruction& other) {
    return other.kind == load->kind && other.column.cell == load->column.cell &&
           other.type == load->type;
  });
  if (same != program_.end()) return static_cast<uint32_t>(same - program_.begin());
  return Add(*term.syntax, std::move(*load)).meaning.number;
}

uint32_t Terms::Natural(const Term& term) {
  return Read(term, Reading::kNatural).value_or(term.meaning.number);
}

Term Terms::Casted(const Term& term, const CellType& type) {
  return Call(*term.syntax, OverloadsNamed("cast")[0], {Natural(term)}, type);
}

std::optional<Term> Terms::Converted(const Term& term, const CellType& type) {
  if (IsString(term) && !IsNested(type.kind) && type.kind != CellKind::kText) {
    CellType open = type;
    if (IsExact(type.kind)) open.form = CellForm::kText;
    return Retyped(term, std::move(open));
  }
  std::optional<uint32_t> read =
      type.kind == CellKind::kText ? Read(term, Reading::kText) : std::nullopt;
  if (!read && !CommonType(TypeOf(term), type)) read = Read(term, ReadingFor(type));
  const Term value{term.syntax, {.number = read ? *read : Natural(term)}};
  const CellType own = TypeOf(value);
  const std::optional<CellType> both = CommonType(own, type);
  if (!both || both->kind != type.kind) return std::nullopt;
  const bool has_same_values = IsExact(own.kind) && IsExact(type.kind)
                                   ? IsOpen(type) || own.places == type.places
                                   : own.kind == type.kind && own.children == type.children;
  return has_same_values ? value : Casted(value, type);
}

Signature Terms::SignatureOf(const std::vector<uint32_t>& arguments) const {
  Signature signature{.time_zone = time_zone_};
  for (const uint32_t argument : arguments) signature.arguments.push_back(&program_[argument]);
  return signature;
}

uint32_t Terms::CaretOf(uint32_t instruction) const {
  const auto found = carets_.find(instruction);
  return found != carets_.end() ? found->second : 0;
}

}  // namespace faro::expressions
