// What a format of tables has to provide. Each is a folder here, and a line in table_format.cc.
#pragma once

#include <faro/raw/options.h>

#include <functional>
#include <memory>
#include <set>

#include "formats/columns/types.h"
#include "formats/source.h"
#include "formats/storage/file_kind.h"
#include "formats/storage/output_stream.h"

namespace faro {

// What the user said of the input, which overrides what would be detected.
struct TableOptions {
  std::string format;
  std::optional<char> delimiter;
  std::optional<uint64_t> skip_rows;
  std::optional<uint64_t> skip_footer;
  std::optional<uint64_t> header_rows;
  bool header = true;
  bool quoting = true;
  std::optional<char> escape;
  std::optional<std::string> comment;  // Empty if there are none.
  bool ragged = false;
  std::vector<std::string> nulls;
  std::optional<raw::DecimalMark> mark;
  std::optional<raw::DateOrder> date_order;
  std::vector<std::string> time_formats;
  int32_t century = 0;
  std::string input_zone;
  std::string pattern;      // Of a log's lines.
  std::string file_column;  // The name of a column that has each row's file.
  // For a format whose rows name their own fields: to read on until this folded name has come, or
  // if it is empty, to the end.
  std::optional<std::string> sought;
  uint64_t memory = 0;  // The task's.
};

struct TableFile {
  std::string path;  // Absolute.
  std::string name;  // As the user knows it.
  // How many of the folders just above it, such as day=2024-03-01, belong to its rows.
  size_t folders_in_rows = 0;
  std::string label;
};

struct Dialect {
  char delimiter = ',';
  bool quoting = true;
  bool skip_spaces = false;  // After each delimiter, as in "a, b, c".
  char escape = '"';         // What stands before a quote within quotes. A quote always may.
  std::string comment;       // Lines that start with it are passed over.
  std::string pattern;       // A log has this in place of all those.

  bool operator==(const Dialect&) const = default;
};

// What a look at the start of a file has found.
struct Shape {
  std::string format;
  Dialect dialect;
  uint32_t width = 0;  // Of every row.

  // Trimmed, and without the columns at the right that hold nothing. Empty with no header.
  std::vector<std::string> names;
  std::string header;  // As it is written.
  bool header_may_be_data = false;
  uint64_t data_start = 0;
  uint64_t data_end = kEndOfFile;  // Where its footer starts.
  bool has_unseen_end = false;     // Whether its reader has to look for a footer.
  bool may_have_units = false;     // Whether its first row could be a second header.
  std::string findings;            // For the user, as in "comma-separated, with a header".
  std::vector<InferenceWarning> doubts;
  // Whether nothing shows that the header is one. It matters if columns go by number.
  bool header_is_guess = false;

  // Where a column stands among nested fields. A table has both geo and geo.city.
  struct Nesting {
    bool holds_fields = false;  // As geo does, and nothing else.
    bool is_inner = false;      // As geo.city is.
    // For an inner field that is read with its struct: that column, and the names from there.
    uint32_t outermost = 0;
    std::vector<std::string> path;
  };
  Nesting NestingOf(size_t column) const { return nesting.empty() ? Nesting() : nesting[column]; }

  std::vector<CellType> types;   // For each name, if the format has types.
  std::vector<Nesting> nesting;  // Likewise.
  bool lacks_names = false;      // Whether later rows may have further fields.
};

// How to read the cells that a job wants from files of one shape.
struct Layout {
  std::string format;
  Dialect dialect;
  uint32_t width = 0;
  uint32_t used_width = 0;        // The cells after these are always empty, and are dropped.
  std::vector<uint32_t> sources;  // For each cell that the job gets, its place in the file's row.
  std::string header;             // As it is written, if it has several columns.
  bool ragged = false;
  bool guesses_comments = false;  // No flag has said whether there are any,
  bool guesses_quotes = false;    // or that quotes are special.
  bool has_unseen_end = false;

  // In a format with types, each source has these too.
  struct Field {
    std::optional<std::string> name;     // None for the whole row.
    std::vector<std::string> path;       // Of an inner field, from there.
    CellKind kind = CellKind::kUnknown;  // These two are of the table's column.
    CellForm form = CellForm::kAsWritten;

    bool operator==(const Field&) const = default;
  };
  std::vector<Field> fields;

  // The engine does the rest, for every format. Each of these goes in at its place, in turn: the
  // value of the folder of that name, or with no name, the file's own name.
  std::vector<std::pair<uint32_t, std::string>> folder_cells;

  bool operator==(const Layout&) const = default;
};

// A condition on one column, by which a format may leave out rows before it has read all their
// cells.
struct RowTest {
  size_t source;  // An index into Layout::sources.
  // For a block of rows whose least and greatest values are known.
  std::function<bool(Cell least, Cell most)> may_pass_between;
  // Clears the flag of each cell that surely fails. It takes up to raw::kBatchRecords.
  std::function<void(const Cell* cells, std::span<uint8_t> may_pass)> rule_out;
};

struct RowRange : FileRange {
  uint64_t first_row = 0;  // The shape's data_start.
  bool is_sample = false;  // If so, a quick guess at where a row starts will do.
  // Whether every reader of the file assumes that no row of several lines is very long, which makes
  // it quick to find where a row starts. The one that meets such a row throws WrongGuess.
  bool guesses_start = false;
  std::vector<RowTest> tests;
  std::set<size_t> unwanted;  // Places among the layout's sources, whose cells may come as nulls.
  std::string file_name;      // As the user knows it, if a cell is to have it.
};

struct TableStyle {
  char delimiter = 0;  // In place of the format's own.
  bool quoting = true;
  bool escape_formulas = false;
  std::vector<std::string> headings;
  std::vector<raw::CellType> types;
  Compression compression = Compression::kNone;  // For a format that does its own.
  bool is_joined = false;                        // Whether it is a part of one file.
  uint64_t memory = 0;                           // The task's.
};

// Writes one file. Failures throw Error.
class Sink {
 public:
  virtual ~Sink() = default;

  // Takes whole, padded pieces of cells, as faro/detail/abi.h describes them. Each row that has
  // ended is written by the time it returns, if the format allows.
  virtual void Put(std::string_view pieces) = 0;
  virtual void Finish() {}
};

// For a format whose parts become one file by more than being concatenated. Failures throw Error.
class PartJoiner {
 public:
  virtual ~PartJoiner() = default;

  // The bytes of the next part that are to be added to the file. Those of the first start at 0.
  struct Range {
    uint64_t begin;
    uint64_t end;
  };
  virtual Range Take(const File& part) = 0;
  // What ends the file. After a failure that may pass, it can be called again.
  virtual std::string Footer(const Checkpoint& checkpoint) = 0;
};

struct TableFormat {
  std::string_view name;  // For --output-format, and after the dot in a file's name.

  Container container = Container::kNone;
  std::string_view as_text;  // What stands in for it where it cannot be written.
  bool keeps_types = false;
  // Whether rows name their fields. A file need then not have every column.
  bool names_fields = false;
  bool holds_rows = false;   // Whether a row is one value, which can be passed on whole.
  bool is_internal = false;  // Whether users cannot ask for it by its name.
  // Whether a file of text that starts so is of this format. The first that says so reads it.
  bool (*recognises)(const TableFile& file, std::string_view head) = nullptr;

  // `expected` has the folded names that the header is likely to hold. Returns nothing for a file
  // with no rows, and throws Error if the file could be read in two ways.
  std::optional<Shape> (*detect)(const TableFile& file, const TableOptions& options,
                                 const std::set<std::string>& expected);

  // Yields the layout's cells, and passes over blank rows. The layout outlives the source.
  std::unique_ptr<Source> (*read)(const RowRange& range, const Layout& layout, uint64_t memory);

  // For a range that has guessed its start and then failed: throws WrongGuess if that may be why.
  void (*confirm_start)(const RowRange& range, const Layout& layout, uint64_t memory) = nullptr;

  // With `opens_file` it writes the headings. A long cell may wait in the scratch folder.
  std::unique_ptr<Sink> (*write)(ByteSink& out, const TableStyle& style, bool opens_file,
                                 const std::string& scratch_folder) = nullptr;
  // If it is null, the parts of one file are concatenated.
  std::unique_ptr<PartJoiner> (*join)() = nullptr;
};

std::span<const TableFormat> TableFormats();

// Null if there is none of that name.
const TableFormat* FindTableFormat(std::string_view name);
// By its content and its name. Throws Error for a file that Faro does not read.
const TableFormat& RecogniseTableFormat(const TableFile& file, uint64_t memory);

// Gives a shape its columns from the types of their arrays, and one more for each field of a
// struct. Where a name comes twice and `merges_names` is set, it is one column of the wider type.
void SetTypedColumns(const std::vector<CellType>& arrays, bool merges_names, Shape& shape);

// The suffix of a name, before that of any codec: folded, and without its point.
std::string FormatSuffixOf(std::string_view path);

}  // namespace faro
