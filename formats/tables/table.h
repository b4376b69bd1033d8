// The input files as one table, whose columns are those of the first.
#pragma once

#include "formats/tables/table_plan.h"

namespace faro {

// Everything here throws Error.
class Table {
 public:
  struct File {
    const TableFile* input;
    const TableFormat* format;
    Shape shape;
  };

  // Files with no rows are left out. `expected` is as for TableFormat::detect.
  Table(const std::vector<const TableFile*>& files, TableOptions options,
        std::set<std::string> expected);

  const std::vector<File>& Files() const { return files_; }
  bool HasHeader() const {
    return files_.empty() ? options_.header
                          : !files_[0].shape.names.empty() || files_[0].format->names_fields;
  }
  uint32_t Width() const { return static_cast<uint32_t>(headings_.size()); }
  const std::vector<std::string>& Headings() const { return headings_; }
  // With no heading, its number.
  std::string NameOf(uint32_t column) const;
  // One that holds the values of all its files. Throws Error if two have types that conflict.
  CellType TypeOf(uint32_t column) const;

  // The columns that make up a row.
  std::vector<uint32_t> WholeRow(raw::RowShape shape);

  // By exact name, by name in any letter case, or by number from 1.
  std::optional<uint32_t> Find(std::string_view column);
  // The same, but it reads on for a field that comes late, and refuses one that never does.
  uint32_t Require(std::string_view column, std::string_view flag);

  // Refuses a header that holds numbers or dates, and that no column's name has confirmed.
  void CheckHeader() const;
  // Of its files' shapes, once all its columns have been found.
  std::vector<InferenceWarning> Doubts() const;

  // Where a file has the columns that are asked for. With `all`, it may have no others.
  Layout LayoutOf(const File& file, const std::vector<ChosenColumn>& columns, bool all) const;

 private:
  enum class Origin : uint8_t {
    kFile,
    kFolder,
    kFolderAside,  // It has to be named.
    kFileName,
    kRow,  // Each row as it is written.
  };

  void Add(const std::string& heading, Origin origin, const Shape::Nesting& nesting = {});
  bool IsOfFolders(uint32_t column) const {
    return origins_[column] == Origin::kFolder || origins_[column] == Origin::kFolderAside ||
           origins_[column] == Origin::kFileName;
  }

  void AddFields(const File& file);
  void AddMissingColumns(const File& file);
  void AddFolders();
  void ReadOn(const std::string& sought);
  std::optional<uint32_t> PlaceIn(const File& file, uint32_t column) const;
  void RefuseExtra(const File& file) const;
  [[noreturn]] void RefuseUnknown(std::string_view column, std::string_view flag) const;

  TableOptions options_;
  std::vector<File> files_;
  std::vector<std::string> headings_;
  std::vector<Origin> origins_;
  std::vector<Shape::Nesting> nestings_;
  bool goes_by_number_ = false;
};

}  // namespace faro
