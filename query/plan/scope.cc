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
  for (uint32_t i = 0; table_ && i < catalog_->TableAt(*table_).Info().names.size(); ++i) {
    if (std::ranges::count(removed_, Shown(*table_, i)) == 0)
      names.push_back((*catalog_)[Shown(*table_, i)].name);
  }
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
  if (shape == raw::RowShape::kWhole &&
      (!replaced_.empty() || !joined_tables_.empty() || !old_names_.empty() || !removed_.empty()))
    shape = raw::RowShape::kNested;
  if (table_ && !IsVoid()) {
    for (const uint32_t index : catalog_->TableAt(*table_).WholeRow(shape))
      all.push_back(Shown(*table_, index));
    TakeOutRemoved(all);
  }
  all.insert(all.end(), columns_.begin(), columns_.end());
  for (const AttributeId id : defined_) {
    if (std::ranges::count(all, id) == 0) all.push_back(id);  // It was an inner field.
  }
  return all;
}

// A struct that is not there itself has its fields there, or is within one that is.
void Scope::TakeOutRemoved(std::vector<AttributeId>& of_table) const {
  const auto is_within = [this](AttributeId inner, AttributeId outer) {
    return (*catalog_)[inner].name.starts_with((*catalog_)[outer].name + '.');
  };
  for (const AttributeId removed : removed_) {
    if (std::erase(of_table, removed) != 0 ||
        std::erase_if(of_table, [&](AttributeId id) { return is_within(id, removed); }) != 0)
      continue;
    for (const AttributeId id : of_table) {
      if (!is_within(removed, id)) continue;
      throw UsageError(fmt::format("--drop cannot take {} out of {}, which this output keeps whole",
                                   (*catalog_)[removed].name, (*catalog_)[id].name),
                       "drop all of it, and copy the fields that you want with --add");
    }
  }
}

void Scope::Define(AttributeId id) {
  const std::string& name = (*catalog_)[id].name;
  const std::optional<AttributeId> old = FindShown(name);
  if (old && Fold((*catalog_)[*old].name) == Fold(name) &&
      std::ranges::count(removed_, *old) == 0) {
    Replace(*old, id);
  } else {
    Append({id}, "the query");
  }
  if (std::ranges::count(defined_, id) == 0) defined_.push_back(id);
}

void Scope::Rename(const std::vector<std::pair<AttributeId, std::string>>& names) {
  for (const auto& [id, name] : names) {
    Attribute& column = (*catalog_)[id];
    old_names_[Fold(column.name)] = id;
    column.name = column.heading = name;
    if (std::ranges::count(defined_, id) == 0) defined_.push_back(id);
  }
  const std::vector<std::string> all = AllNames();
  for (const auto& [id, name] : names) {
    if (std::ranges::count(all, name) > 1)
      throw UsageError(fmt::format("--rename would give two columns the name {}", raw::Quote(name)),
                       "rename the other too, or drop it in the step before");
  }
}

void Scope::Remove(AttributeId id) {
  std::erase(columns_, id);
  std::erase(defined_, id);
  removed_.push_back(id);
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
  std::ranges::replace(defined_, old_column, new_column);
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

std::optional<AttributeId> Scope::FindAmong(const std::vector<AttributeId>& columns,
                                            std::string_view name) const {
  const auto found = std::ranges::find_if(
      columns, [&](AttributeId id) { return (*catalog_)[id].name == Trim(name); });
  return found != columns.end() ? std::optional(*found) : std::nullopt;
}

std::optional<AttributeId> Scope::Find(std::string_view name, Dropped dropped) const {
  std::optional<AttributeId> found = FindAmong(defined_, name);
  if (!found && dropped_ && dropped == Dropped::kFirst) found = dropped_->Find(name, dropped);
  if (!found) found = FindShown(name);
  if (!found && old_names_.contains(Fold(name))) found = old_names_.at(Fold(name));
  if (!found) found = FindAmong(removed_, name);
  if (!found && dropped_ && (dropped != Dropped::kHidden || keeps_names_))
    found = dropped_->Find(name, dropped);
  return found && dropped == Dropped::kHidden && std::ranges::count(removed_, *found) != 0
             ? std::nullopt
             : found;
}

// A column that was added hides one of the table's that has its name.
std::optional<AttributeId> Scope::FindShown(std::string_view name) const {
  if (const auto defined = FindAmong(defined_, name)) return defined;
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
  return std::nullopt;
}

void Scope::Require(std::string_view name, std::string_view flag, Dropped dropped) const {
  if (const auto gone = Find(name, Dropped::kLast);
      gone && std::ranges::count(removed_, *gone) != 0)
    throw UsageError(fmt::format("{} was dropped before {}", raw::Quote(name), flag),
                     "drop it later");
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
