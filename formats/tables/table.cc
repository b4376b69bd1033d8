#include "formats/tables/table.h"

#include <faro/detail/describe.h>
#include <fmt/format.h>

#include <charconv>
#include <map>

#include "common/text/text.h"
#include "formats/columns/widening.h"
#include "formats/tables/partition_columns.h"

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
    if (files_.empty()) {
      for (const std::string& name : shape->names) expected.insert(Fold(name));
      expected.erase("");
    }
    files_.push_back({file, &format, std::move(*shape)});
  }
  if (files_.empty()) return;

  const Shape& first = files_[0].shape;
  if (files_[0].format->names_fields) {
    for (const File& file : files_) AddFields(file);
  } else {
    for (size_t i = 0; i < (HasHeader() ? first.names.size() : first.width); ++i)
      Add(HasHeader() ? first.names[i] : "", Origin::kFile, first.NestingOf(i));
    for (const File& file : files_) AddMissingColumns(file);
  }
  AddFolders();
  if (options_.file_column.empty()) return;
  if (!Named(headings_, options_.file_column).empty()) {
    throw UsageError(fmt::format("{} has a column {} already", files_[0].input->name,
                                 detail::Quote(options_.file_column)),
                     "give --filename another name");
  }
  Add(options_.file_column, Origin::kFileName);
}

void Table::Add(const std::string& heading, Origin origin, const Shape::Nesting& nesting) {
  headings_.push_back(heading);
  origins_.push_back(origin);
  nestings_.push_back(nesting);
}

void Table::AddFields(const File& file) {
  const Shape& shape = file.shape;
  if (!file.format->names_fields) return;
  std::map<std::string, size_t> known;
  for (size_t i = 0; i < headings_.size(); ++i) {
    if (origins_[i] != Origin::kRow) known.emplace(headings_[i], i);
  }
  for (uint32_t i = 0; i < shape.names.size(); ++i) {
    if (const auto found = known.find(shape.names[i]); found == known.end()) {
      Add(shape.names[i], Origin::kFile, shape.NestingOf(i));
    } else if (&file == files_.data() || !shape.NestingOf(i).holds_fields) {
      nestings_[found->second] = shape.NestingOf(i);
    }
  }
}

// A schema may grow from file to file.
void Table::AddMissingColumns(const File& file) {
  if (!file.format->keeps_types || file.format != files_[0].format ||
      file.shape.names == files_[0].shape.names)
    return;
  for (uint32_t i = 0; i < file.shape.names.size(); ++i) {
    if (Named(headings_, file.shape.names[i]).empty())
      Add(file.shape.names[i], Origin::kFile, file.shape.NestingOf(i));
  }
}

// A whole row of text has them only if the user named a folder above them.
void Table::AddFolders() {
  const File& first = files_[0];
  const std::vector<PartitionColumn> folders = PartitionColumnsOf(first.input->path);
  for (size_t i = 0; i < folders.size(); ++i) {
    const bool is_in_rows = first.format->container != Container::kNone ||
                            folders.size() - i <= first.input->folders_in_rows;
    if (Named(headings_, folders[i].name).empty())
      Add(folders[i].name, is_in_rows ? Origin::kFolder : Origin::kFolderAside);
  }
}

void Table::ReadOn(const std::string& sought) {
  TableOptions options = options_;
  options.sought = sought;
  for (File& file : files_) {
    if (!file.shape.lacks_names) continue;
    file.shape = file.format->detect(*file.input, options, {}).value_or(file.shape);
    if (files_[0].format->names_fields) AddFields(file);
    if (!sought.empty() && !Named(headings_, sought).empty()) return;
  }
}

std::vector<uint32_t> Table::WholeRow(raw::RowShape shape) {
  const bool passes_rows =
      shape == raw::RowShape::kWhole &&
      std::ranges::all_of(files_, [](const File& file) { return file.format->holds_rows; });
  if (!passes_rows) ReadOn("");
  std::vector<uint32_t> whole;
  if (passes_rows) {
    const auto row = std::ranges::find(origins_, Origin::kRow);
    whole.push_back(static_cast<uint32_t>(row - origins_.begin()));
    if (row == origins_.end()) Add("", Origin::kRow);
  }
  for (uint32_t i = 0; i < Width(); ++i) {
    const bool is_shown =
        shape == raw::RowShape::kFlat ? !nestings_[i].holds_fields : !nestings_[i].is_inner;
    if (origins_[i] == Origin::kFolder || origins_[i] == Origin::kFileName ||
        (origins_[i] == Origin::kFile && is_shown && !passes_rows))
      whole.push_back(i);
  }
  return whole;
}

std::string Table::NameOf(uint32_t column) const {
  return headings_[column].empty() ? std::to_string(column + 1) : headings_[column];
}

CellType Table::TypeOf(uint32_t column) const {
  if (origins_[column] == Origin::kRow) return {CellKind::kRow, CellForm::kJson};
  if (origins_[column] == Origin::kFileName) return {CellKind::kText, CellForm::kText};
  std::optional<CellType> type;
  const File* first = nullptr;
  for (const File& file : files_) {
    if (file.shape.types.empty()) return {};
    const std::optional<uint32_t> place = PlaceIn(file, column);
    if (!place && IsOfFolders(column)) return {};
    if (!place) continue;
    const CellType& own = file.shape.types[*place];
    if (!type) {
      std::tie(type, first) = std::pair(own, &file);
      continue;
    }
    // JSON's values say their own kinds, whichever each file has first.
    if (own.form == CellForm::kJson && type->form == CellForm::kJson) continue;
    if (IsDeclared(own) != IsDeclared(*type)) return {};
    const std::optional<CellType> wider = WiderType(*type, own);
    if (!wider && !file.format->is_internal) {
      throw FatalError(
          fmt::format("column {} has the type {} in {}, and {} in {}", NameOf(column),
                      NameOfType(*type), first->input->name, NameOfType(own), file.input->name),
          "give it one type in both, or choose the other columns with --select");
    }
    if (type->kind == CellKind::kNull) first = &file;
    type = wider.value_or(CellType{CellKind::kText, CellForm::kText});
  }
  return type.value_or(CellType());
}

std::optional<uint32_t> Table::Find(std::string_view column) {
  if (files_.empty() || Trim(column).empty()) return std::nullopt;
  const std::vector<uint32_t> named = Named(headings_, column);
  if (named.size() > 1) {
    throw UsageError(
        fmt::format("{} has more than one column named {}", files_[0].input->name,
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
  if (files_.empty())
    throw UsageError(fmt::format("the input has no rows, and so no column for {}", flag));
  const File& first = files_[0];
  std::vector<std::string> names = headings_;
  if (const auto row = std::ranges::find(origins_, Origin::kRow); row != origins_.end())
    names.erase(names.begin() + (row - origins_.begin()));
  std::string message =
      fmt::format("{} has no column {} for {}", first.input->name, detail::Quote(column), flag);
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
  const auto& [input, format, shape] = files_[0];
  if (!shape.header_may_be_data) return;
  throw FatalError(fmt::format("{} may have no header: its first row is {}", input->name,
                               detail::Quote(shape.header)),
                   "if that is data, add --no-header; if it is the header, give --skip-rows the "
                   "number of rows above it, such as 0");
}

std::vector<InferenceWarning> Table::Doubts() const {
  std::vector<InferenceWarning> doubts;
  for (const File& file : files_)
    doubts.insert(doubts.end(), file.shape.doubts.begin(), file.shape.doubts.end());
  if (goes_by_number_ && files_[0].shape.header_is_guess) {
    doubts.push_back(
        {fmt::format("the first row of {} was taken for a header, and nothing shows that it is one",
                     files_[0].input->name),
         "if it is data, add --no-header; if it is the header, use its names, or give --skip-rows "
         "the number of rows above it, such as 0",
         files_[0].input->path, files_[0].shape.data_start - 1});
  }
  return doubts;
}

// Columns of one name are matched in their order.
std::optional<uint32_t> Table::PlaceIn(const File& file, uint32_t column) const {
  const std::vector<std::string>& names = file.shape.names;
  const std::string& heading = headings_[column];
  if (origins_[column] == Origin::kRow || origins_[column] == Origin::kFileName)
    return std::nullopt;
  if (!IsOfFolders(column) &&
      (!HasHeader() || (!file.format->names_fields && !files_[0].format->names_fields &&
                        names == files_[0].shape.names && column < names.size())))
    return column;
  if (file.format->names_fields && files_[0].format->names_fields) {
    const auto found = std::ranges::find(names, heading);
    return found != names.end() ? std::optional(static_cast<uint32_t>(found - names.begin()))
                                : std::nullopt;
  }
  const std::vector<uint32_t> twins = Named(headings_, heading);
  const std::vector<uint32_t> found = Named(names, heading);
  const auto rank = static_cast<size_t>(std::ranges::find(twins, column) - twins.begin());
  return rank < found.size() ? std::optional(found[rank]) : std::nullopt;
}

void Table::RefuseExtra(const File& file) const {
  if (file.shape.names == files_[0].shape.names) return;
  std::vector<bool> taken(file.shape.names.size());
  for (uint32_t column = 0; column < Width(); ++column) {
    if (const auto place = PlaceIn(file, column); place && *place < taken.size())
      taken[*place] = true;
  }
  for (size_t i = 0; i < file.shape.nesting.size(); ++i)
    taken[i] = taken[i] || file.shape.nesting[i].holds_fields || file.shape.nesting[i].is_inner;
  const auto extra = std::ranges::find(taken, false);
  if (extra == taken.end() || (file.format->names_fields && files_[0].format->names_fields) ||
      (file.format->keeps_types && file.format == files_[0].format))
    return;
  throw FatalError(
      fmt::format("{} has a column {}, which {} lacks", file.input->name,
                  detail::Quote(file.shape.names[static_cast<size_t>(extra - taken.begin())]),
                  files_[0].input->name),
      "choose the ones that all files have with --select");
}

Layout Table::LayoutOf(const File& file, const std::vector<ChosenColumn>& columns, bool all) const {
  const Shape& shape = file.shape;
  const std::string& first = files_[0].input->name;
  Layout layout{.format = shape.format,
                .dialect = shape.dialect,
                .width = shape.width,
                .used_width = HasHeader() ? static_cast<uint32_t>(shape.names.size()) : shape.width,
                .header = shape.names.size() > 1 ? shape.header : "",
                .ragged = options_.ragged,
                .guesses_comments = !options_.comment,
                .guesses_quotes = options_.quoting && !options_.escape && shape.width > 1,
                .has_unseen_end = shape.has_unseen_end};
  if (!HasHeader() && options_.ragged) layout.width = layout.used_width = files_[0].shape.width;
  if (!HasHeader() && layout.width != files_[0].shape.width) {
    throw FatalError(fmt::format("{} has {}, and {} has {}", file.input->name,
                                 Plural(shape.width, "column"), first, files_[0].shape.width),
                     "files with no header must have the same columns");
  }
  const std::vector<PartitionColumn> folders = PartitionColumnsOf(file.input->path);
  for (const auto& [request, column, source_form] : columns) {
    const std::string& heading = headings_[request.index];
    const bool is_row = origins_[request.index] == Origin::kRow;
    const std::optional<uint32_t> place = PlaceIn(file, request.index);
    if (origins_[request.index] == Origin::kFileName) {
      layout.folder_cells.emplace_back(column.cell, "");
      continue;
    }
    if (!place && !is_row && std::ranges::count(folders, heading, &PartitionColumn::name) != 0) {
      layout.folder_cells.emplace_back(column.cell, heading);
      continue;
    }
    if (!place && !file.format->names_fields &&
        !(file.format->keeps_types && file.format == files_[0].format)) {
      throw FatalError(fmt::format("{} has no column {}, which {} has", file.input->name,
                                   detail::Quote(heading), first),
                       "its columns are " + List(shape.names) +
                           (all ? "\nchoose the ones that all files have with --select" : ""));
    }
    const Shape::Nesting nesting = place ? shape.NestingOf(*place) : Shape::Nesting();
    const uint32_t source = nesting.path.empty() ? place.value_or(UINT32_MAX) : nesting.outermost;
    layout.sources.push_back(source);
    if (!file.format->keeps_types) continue;
    layout.fields.push_back(
        {is_row ? std::nullopt : std::optional(place ? shape.names[source] : heading), nesting.path,
         column.cell_type.kind, source_form});
  }
  if (all) RefuseExtra(file);
  // Such files differ only in the order in which their fields first come.
  if (file.format->names_fields)
    return {.format = layout.format, .fields = layout.fields, .folder_cells = layout.folder_cells};
  return layout;
}

}  // namespace faro
