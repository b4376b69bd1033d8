#include "query/plan/scope.h"

#include <fmt/format.h>

#include <charconv>

#include "common/errors/error.h"

namespace faro::query {

ColumnNames Scope::Names(Dropped dropped) const {
  return {
      [=, this](std::string_view name) { return Find(name, dropped); },
      [=, this](std::string_view name, std::string_view flag) { Require(name, flag, dropped); }};
}

std::vector<std::string> Scope::AllNames() const {
  std::vector<std::string> names;
  if (table_) names = catalog_->TableAt(*table_).Info().names;
  for (const AttributeId id : columns_) names.push_back((*catalog_)[id].name);
  return names;
}

AttributeId Scope::Shown(uint32_t table, uint32_t index) const {
  AttributeId id = catalog_->OfInput(table, index);
  while (replaced_.contains(id)) id = replaced_.at(id);
  return id;
}

std::vector<AttributeId> Scope::Expand(raw::RowShape shape) const {
  std::vector<AttributeId> all;
  if (shape == raw::RowShape::kWhole && (!replaced_.empty() || !joined_tables_.empty()))
    shape = raw::RowShape::kNested;
  if (table_ && !IsVoid()) {
    for (const uint32_t index : catalog_->TableAt(*table_).WholeRow(shape))
      all.push_back(Shown(*table_, index));
  }
  all.insert(all.end(), columns_.begin(), columns_.end());
  return all;
}

void Scope::Append(const std::vector<AttributeId>& columns, std::string adder) {
  columns_.insert(columns_.end(), columns.begin(), columns.end());
  adder_ = std::move(adder);
}

void Scope::Select(std::vector<AttributeId> columns, bool keeps_names) {
  auto dropped = std::make_shared<const Scope>(std::move(*this));
  *this = Scope(*dropped->catalog_, std::move(columns));
  dropped_ = std::move(dropped);
  keeps_names_ = keeps_names;
}

void Scope::ForgetDropped() {
  if (!keeps_names_) dropped_.reset();
}

// NOLINTBEGIN(misc-no-recursion): each Select adds one level.
void Scope::Replace(AttributeId old_column, AttributeId new_column) {
  std::ranges::replace(columns_, old_column, new_column);
  replaced_[old_column] = new_column;
  if (!dropped_) return;
  auto dropped = std::make_shared<Scope>(*dropped_);
  dropped->Replace(old_column, new_column);
  dropped_ = std::move(dropped);
}

std::optional<AttributeId> Scope::FindListed(std::string_view name, bool folds) const {
  std::optional<AttributeId> found;
  for (const AttributeId id : columns_) {
    const std::string& heading = (*catalog_)[id].heading;
    if (heading.empty() || found == id ||
        (folds ? Fold(heading) != Fold(name) : heading != Trim(name)))
      continue;
    if (found) {
      throw UsageError(
          fmt::format("the result has more than one column named {}", raw::Quote(name)),
          "give its number instead, or name a computed one with NAME=");
    }
    found = id;
  }
  return found;
}

// A column that was added hides one of the table's that has its name.
std::optional<AttributeId> Scope::Find(std::string_view name, Dropped dropped) const {
  if (const auto earlier =
          dropped_ && dropped == Dropped::kFirst ? dropped_->Find(name, dropped) : std::nullopt)
    return earlier;
  if (const auto exact = FindListed(name, false)) return exact;
  if (const auto index = table_ ? catalog_->TableAt(*table_).Find(name) : std::nullopt)
    return Shown(*table_, *index);
  if (const auto folded = FindListed(name, true)) return folded;
  size_t number = 0;
  const std::string_view digits = Trim(name);
  if (std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end()) {
    const size_t place = number - 1 - (table_ ? catalog_->TableAt(*table_).Info().names.size() : 0);
    if (place < columns_.size()) return columns_[place];
  }
  for (const uint32_t table : joined_tables_) {
    const auto index = name.find('.') != std::string_view::npos
                           ? catalog_->TableAt(table).Find(name)
                           : std::nullopt;
    if (index) return Shown(table, *index);
  }
  return dropped_ && (dropped != Dropped::kHidden || keeps_names_) ? dropped_->Find(name, dropped)
                                                                   : std::nullopt;
}

void Scope::Require(std::string_view name, std::string_view flag, Dropped dropped) const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const AttributeId id : columns_) names.push_back((*catalog_)[id].name);
  const std::string list = fmt::format("{:.1000}", fmt::to_string(fmt::join(names, ", ")));
  if (table_) {
    catalog_->TableAt(*table_).Require(
        name, adder_.empty() ? std::string(flag)
                             : fmt::format("{}, and {} adds only {}", flag, adder_,
                                           list.empty() ? "rows" : list));
    return;
  }
  if (dropped_ && (dropped != Dropped::kHidden || keeps_names_) && dropped_->IsOpen() &&
      (dropped == Dropped::kFirst || !NearestWord(name, names)))
    return dropped_->Require(name, flag, dropped);
  const std::optional<std::string> nearest = NearestWord(name, names);
  throw UsageError(fmt::format("the result so far has no column {} for {}{}", raw::Quote(name),
                               flag, nearest ? fmt::format("; did you mean {}?", *nearest) : ""),
                   "its columns are " + list);
}
// NOLINTEND(misc-no-recursion)

}  // namespace faro::query
