#include "formats/tables/table.h"

#include <faro/detail/describe.h>
#include <fmt/format.h>

#include <charconv>
#include <map>

#include "common/text/text.h"
#include "formats/tables/folder_columns.h"

namespace faro {
namespace {

constexpr size_t kMostNamesListed = 60;

// The exact matches, or if there are none, those in any letter case.
std::vector<uint32_t> Named(const std::vector<std::string>& names, std::string_view wanted) {
  std::vector<uint32_t> exact;
  std::vector<uint32_t> folded;
  const std::string folded_wanted = Fold(wanted);
  for (uint32_t i = 0; i < names.size(); ++i) {
    if (names[i] == Trim(wanted)) exact.push_back(i);
    // A header may be written as a comment.
    const bool is_commented = i == 0 && names[i].starts_with('#') &&
                              Fold(names[i].substr(1)) == folded_wanted && !folded_wanted.empty();
    if (Fold(names[i]) == folded_wanted || is_commented) folded.push_back(i);
  }
  return exact.empty() ? folded : exact;
}

std::string List(const std::vector<std::string>& names) {
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), kMostNamesListed); ++i) {
    const bool plain = !names[i].empty() && names[i].size() < 60 &&
                       names[i].find_first_of(", \r\n") == std::string::npos;
    list += (i == 0 ? "" : ", ") + (plain ? names[i] : detail::Quote(names[i]));
  }
  return names.size() > kMostNamesListed
             ? fmt::format("{} and {} more", list, names.size() - kMostNamesListed)
             : list;
}

}  // namespace

Table::Table(const std::vector<const TableFile*>& files, TableOptions options,
             std::set<std::string> expected)
    : options_(std::move(options)) {
  const TableFormat* const given = FindTableFormat(options_.format);
  for (const TableFile* file : files) {
    const TableFormat& format =
        given != nullptr ? *given : RecogniseTableFormat(*file, options_.memory);
    std::optional<Shape> shape = format.detect(*file, options_, expected);
    if (!shape) continue;
    if (parts_.empty()) {
      for (const std::string& name : shape->names) expected.insert(Fold(name));
      expected.erase("");
    }
    parts_.push_back({file, &format, std::move(*shape)});
  }
  if (parts_.empty()) return;

  const Shape& first = parts_[0].shape;
  if (parts_[0].format->names_fields) {
    for (const Part& part : parts_) AddFields(part);
  } else {
    for (size_t i = 0; i < (HasHeader() ? first.names.size() : first.width); ++i)
      Add(HasHeader() ? first.names[i] : "", Origin::kFile);
  }
  AddFolders();
}

void Table::Add(const std::string& heading, Origin origin) {
  headings_.push_back(heading);
  origins_.push_back(origin);
}

void Table::AddFields(const Part& part) {
  const Shape& shape = part.shape;
  if (!part.format->names_fields) return;
  std::map<std::string, size_t> known;
  for (size_t i = 0; i < headings_.size(); ++i) {
    if (origins_[i] != Origin::kRow) known.emplace(headings_[i], i);
  }
  for (uint32_t i = 0; i < shape.names.size(); ++i) {
    const bool is_parent = std::ranges::binary_search(shape.parents, i);
    if (const auto found = known.find(shape.names[i]); found == known.end()) {
      Add(shape.names[i], is_parent ? Origin::kParent : Origin::kFile);
    } else if (&part == parts_.data() || !is_parent) {
      origins_[found->second] = is_parent ? Origin::kParent : Origin::kFile;
    }
  }
}

// Release 0.1 had no such columns, so they join whole rows only where it read none.
void Table::AddFolders() {
  const Part& first = parts_[0];
  const std::vector<FolderColumn> folders = FolderColumnsOf(first.file->path);
  for (size_t i = 0; i < folders.size(); ++i) {
    const bool is_in_rows = first.format->container != Container::kNone ||
                            folders.size() - i <= first.file->folders_in_rows;
    if (Named(headings_, folders[i].name).empty())
      Add(folders[i].name, is_in_rows ? Origin::kFolder : Origin::kFolderAside);
  }
}

void Table::ReadOn(const std::string& sought) {
  TableOptions options = options_;
  options.sought = sought;
  for (Part& part : parts_) {
    if (!part.shape.lacks_names) continue;
    part.shape = part.format->detect(*part.file, options, {}).value_or(part.shape);
    if (parts_[0].format->names_fields) AddFields(part);
    if (!sought.empty() && !Named(headings_, sought).empty()) return;
  }
}

std::vector<uint32_t> Table::WholeRow(const TableFormat& output, bool spread) {
  const bool passes_rows =
      !spread && output.holds_rows &&
      std::ranges::all_of(parts_, [&](const Part& part) { return part.format == &output; });
  if (!passes_rows) ReadOn("");
  std::vector<uint32_t> whole;
  if (passes_rows) {
    whole.push_back(Width());
    Add("", Origin::kRow);
  }
  for (uint32_t i = 0; i < Width(); ++i) {
    if (origins_[i] == Origin::kFolder || (origins_[i] == Origin::kFile && !passes_rows))
      whole.push_back(i);
  }
  return whole;
}

std::string Table::NameOf(uint32_t column) const {
  return headings_[column].empty() ? std::to_string(column + 1) : headings_[column];
}

raw::CellType Table::TypeOf(uint32_t column) const {
  if (origins_[column] == Origin::kRow) return {.kind = raw::CellKind::kRow};
  std::optional<raw::CellType> type;
  bool marked = false;
  for (const Part& part : parts_) {
    const std::optional<uint32_t> place =
        part.shape.types.empty() ? std::nullopt : PlaceIn(part, column);
    marked = marked || place || part.format->names_fields;
    if (!place && part.format->names_fields && !IsOfFolders(column)) continue;
    const raw::CellType own = place ? part.shape.types[*place] : raw::CellType();
    const bool unites = part.format->names_fields && part.format == parts_[0].format;
    type = !type || own == *type ? own : unites ? part.format->unite(*type, own) : raw::CellType();
  }
  raw::CellType settled = type.value_or(raw::CellType());
  settled.marked = marked;
  return settled;
}

std::optional<uint32_t> Table::Find(std::string_view column) {
  if (parts_.empty() || Trim(column).empty()) return std::nullopt;
  const std::vector<uint32_t> named = Named(headings_, column);
  if (named.size() > 1) {
    throw UsageError(
        fmt::format("{} has more than one column named {}", parts_[0].file->name,
                    detail::Quote(column)),
        fmt::format("give its number instead, such as {} or {}", named[0] + 1, named[1] + 1));
  }
  if (!named.empty()) return named[0];

  uint32_t number = 0;
  column = Trim(column);
  const auto [end, error] = std::from_chars(column.data(), column.data() + column.size(), number);
  if (error != std::errc() || end != column.data() + column.size() || number == 0 ||
      number > Width() || origins_[number - 1] == Origin::kRow) {
    return std::nullopt;
  }
  goes_by_number_ = true;
  return number - 1;
}

uint32_t Table::Require(std::string_view column, std::string_view flag) {
  if (!Find(column) && !Fold(column).empty()) ReadOn(Fold(column));
  if (const std::optional<uint32_t> found = Find(column)) return *found;
  RefuseUnknown(column, flag);
}

void Table::RefuseUnknown(std::string_view column, std::string_view flag) const {
  if (parts_.empty())
    throw UsageError(fmt::format("the input has no rows, and so no column for {}", flag));
  const Part& first = parts_[0];
  std::vector<std::string> names = headings_;
  if (const auto row = std::ranges::find(origins_, Origin::kRow); row != origins_.end())
    names.erase(names.begin() + (row - origins_.begin()));
  std::string message =
      fmt::format("{} has no column {} for {}", first.file->name, detail::Quote(column), flag);
  std::string hint = HasHeader()
                         ? "its columns are " + List(names)
                         : fmt::format("with --no-header, its columns are 1 to {}", Width());
  if (const auto nearest = NearestWord(column, names))
    message += fmt::format("; did you mean {}?", *nearest);
  if (std::ranges::any_of(column, [](char byte) { return (byte & 0x80) != 0; })) {
    hint += "\nif the file is not UTF-8, name its encoding with --encoding";
  }
  if (Width() == 1 && first.shape.types.empty())
    hint += "\nif it has more than one, give --delimiter or --skip-rows";
  if (column.starts_with('-') || Fold(column).ends_with(" desc"))
    hint += "\nfor descending order, write COLUMN:desc";
  throw UsageError(message, hint);
}

void Table::CheckHeader() const {
  const auto& [file, format, shape] = parts_[0];
  if (!shape.header_may_be_data) return;
  throw FatalError(fmt::format("{} may have no header: its first row is {}", file->name,
                               detail::Quote(shape.header)),
                   "if that is data, add --no-header; if it is the header, give --skip-rows the "
                   "number of rows above it, such as 0");
}

std::vector<Doubt> Table::Doubts() const {
  std::vector<Doubt> doubts;
  for (const Part& part : parts_)
    doubts.insert(doubts.end(), part.shape.doubts.begin(), part.shape.doubts.end());
  if (goes_by_number_ && parts_[0].shape.header_is_guess) {
    doubts.push_back(
        {fmt::format("the first row of {} was taken for a header, and nothing shows that it is one",
                     parts_[0].file->name),
         "if it is data, add --no-header; if it is the header, use its names, or give --skip-rows "
         "the number of rows above it, such as 0",
         parts_[0].file->path, parts_[0].shape.data_start - 1});
  }
  return doubts;
}

// Columns of one name are matched in their order.
std::optional<uint32_t> Table::PlaceIn(const Part& part, uint32_t column) const {
  const std::vector<std::string>& names = part.shape.names;
  const std::string& heading = headings_[column];
  if (origins_[column] == Origin::kRow) return std::nullopt;
  if (!IsOfFolders(column) &&
      (!HasHeader() || (!part.format->names_fields && !parts_[0].format->names_fields &&
                        names == parts_[0].shape.names)))
    return column;
  if (part.format->names_fields && parts_[0].format->names_fields) {
    const auto found = std::ranges::find(names, heading);
    return found != names.end() ? std::optional(static_cast<uint32_t>(found - names.begin()))
                                : std::nullopt;
  }
  const std::vector<uint32_t> twins = Named(headings_, heading);
  const std::vector<uint32_t> found = Named(names, heading);
  const auto rank = static_cast<size_t>(std::ranges::find(twins, column) - twins.begin());
  return rank < found.size() ? std::optional(found[rank]) : std::nullopt;
}

void Table::RefuseExtra(const Part& part, const Layout& layout) const {
  std::vector<bool> taken(part.shape.names.size());
  for (const uint32_t source : layout.sources) {
    if (source < taken.size()) taken[source] = true;
  }
  for (const uint32_t parent : part.shape.parents) taken[parent] = true;
  const auto extra = std::ranges::find(taken, false);
  if (extra == taken.end() || (part.format->names_fields && parts_[0].format->names_fields)) return;
  throw FatalError(
      fmt::format("{} has a column {}, which {} lacks", part.file->name,
                  detail::Quote(part.shape.names[static_cast<size_t>(extra - taken.begin())]),
                  parts_[0].file->name),
      "choose the ones that all files have with --select");
}

Layout Table::LayoutOf(const Part& part, const std::vector<ChosenColumn>& columns, bool all) const {
  const Shape& shape = part.shape;
  const std::string& first = parts_[0].file->name;
  Layout layout{.format = shape.format,
                .dialect = shape.dialect,
                .width = shape.width,
                .used_width = HasHeader() ? static_cast<uint32_t>(shape.names.size()) : shape.width,
                .header = shape.names.size() > 1 ? shape.header : "",
                .ragged = options_.ragged,
                .guesses_comments = !options_.comment,
                .guesses_quotes = shape.dialect.delimiter == '\t' && options_.quoting &&
                                  !options_.escape && shape.width > 1,
                .nulls = options_.nulls};
  if (!HasHeader() && options_.ragged) layout.width = layout.used_width = parts_[0].shape.width;
  if (!HasHeader() && layout.width != parts_[0].shape.width) {
    throw FatalError(fmt::format("{} has {}, and {} has {}", part.file->name,
                                 Plural(shape.width, "column"), first, parts_[0].shape.width),
                     "files with no header must have the same columns");
  }
  const std::vector<FolderColumn> folders = FolderColumnsOf(part.file->path);
  for (const auto& [request, column] : columns) {
    const std::string& heading = headings_[request.index];
    const bool is_row = origins_[request.index] == Origin::kRow;
    if (!options_.nulls.empty() && !request.keeps_nulls && !is_row)
      layout.nullable_cells.emplace_back(column.cell, column.cell_type.marked);
    const std::optional<uint32_t> place = PlaceIn(part, request.index);
    if (!place && !is_row && std::ranges::count(folders, heading, &FolderColumn::name) != 0) {
      layout.folder_cells.emplace_back(column.cell, heading);
      continue;
    }
    if (!place && !part.format->names_fields) {
      throw FatalError(fmt::format("{} has no column {}, which {} has", part.file->name,
                                   detail::Quote(heading), first),
                       "its columns are " + List(shape.names) +
                           (all ? "\nchoose the ones that all files have with --select" : ""));
    }
    layout.sources.push_back(place.value_or(UINT32_MAX));
    if (part.format->keeps_types)
      layout.fields.push_back(
          {is_row ? std::nullopt : std::optional(place ? shape.names[*place] : heading),
           column.cell_type});
  }
  if (all) RefuseExtra(part, layout);
  // Such files differ only in the order in which their fields first come.
  if (part.format->names_fields)
    return {.format = layout.format,
            .fields = layout.fields,
            .folder_cells = layout.folder_cells,
            .nulls = layout.nulls,
            .nullable_cells = layout.nullable_cells};
  return layout;
}

}  // namespace faro
