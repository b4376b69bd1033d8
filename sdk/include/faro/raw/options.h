// What a step's plan may say of its input and its output. These cross the C interface encoded.
#pragma once

#include <faro/raw/cell_types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace faro::raw {

// How a step's maps may gather their output. With any but the first they use a GroupTable, and the
// engine lends them its memory and makes their splits larger.
enum class Collector : uint8_t { kSort, kFold, kTop };

inline constexpr std::string_view kJobInput = "input";

struct InputOptions {
  bool plan_reads_all = false;  // The plan's inputs are every file, whole, and not a sample.
  uint64_t uncut_size = 0;      // A file up to this size is not cut, whatever the split size.
  bool separate_files = false;  // Files share no map task, unless there are over 1,000.
  std::string line_ending;      // In place of LF, CRLF and CR.
  Collector collector = Collector::kSort;
  bool skips_shuffle = false;  // The step has no reducers after all.
  bool has_one_group = false;  // So one reducer will do.
  // No byte of the job's output depends on the number of reducers, so it may follow the workers.
  bool takes_any_reducers = false;
  bool has_few_groups = false;  // So a collector saves as much on splits of the usual size.
  // The cells of the first table that the plan needs of its sample, or none for all. The others may
  // come as nulls.
  std::vector<uint32_t> sampled_cells;

  // ReadLines gives runs of so many bytes in place of lines; or with 0, whole files. A file is then
  // decompressed only if its name says so.
  std::optional<uint32_t> record_size;

  // A later step reads the job's own files too, if it says so and the step before has offered them.
  // Its tables have the label kJobInput.
  bool reads_job_input = false;
  bool offers_job_input = false;
};

enum class Compression : uint8_t { kNone, kGzip, kBzip2, kZstd, kDeflate };

struct NamedHeadings {
  std::string output;  // The name that Writer::Select is given first.
  std::vector<std::string> headings;
};

// --output-format and --compress override these.
struct OutputOptions {
  std::string format;  // As for --output-format; or empty for lines, with tabs between cells.
  char delimiter = 0;  // In place of the format's own.
  bool quoting = true;
  std::vector<std::string> headings;  // They open every file of a table.
  std::vector<NamedHeadings> named;   // For the outputs that have others.
  Compression compression = Compression::kNone;
  bool plain_part_names = false;  // part-00000, with no letter for the kind of task.
  bool lazy = false;              // A task that writes no row leaves no file.
  // Of the main output's columns. With none, a format that keeps types takes each cell's kind.
  std::vector<CellType> types;
  // In any step but the last: the main output is a table for the next, and no flag changes it. With
  // no format, the job writes that table's bytes itself.
  bool feeds_next_step = false;
  std::string command;  // With that: each task pipes its part through this, in `sh -c`.
};

// What the format of a job's output can hold.
struct OutputTraits {
  bool keeps_types = false;
  bool is_json = false;
  bool is_seamless = false;  // It is one file, whose bytes do not show where its parts meet.
};

// One of the things that a step does to its rows, as the job page shows it.
struct Operator {
  std::string action;  // Such as "Join".
  std::string words;   // In which the user asked for it.
  bool in_maps = false;
  bool in_reduces = false;
};

// What an operator did in one task.
struct OperatorFigures {
  uint64_t rows_in = 0;
  uint64_t rows_out = 0;
  uint64_t nanoseconds = 0;
};

// The input files that make one table.
struct TableChoice {
  std::string pattern = "*";          // As for faro::Job::Map.
  std::vector<std::string> except;    // Patterns of files that are not in it.
  std::vector<std::string> expected;  // Names that help to find the header below title rows.
  // Of inputs that the command has set apart, which any step may open after its own. A step reads
  // them only if it chooses their columns.
  std::string label;
  // Types that would take a pass over the input may be guessed from its start. The maps check the
  // guess, and if it was wrong the job starts again, so its maps must have no effects of their own.
  bool may_guess_types = false;
};

// How a row with nested fields is made of columns. Take {"id": 1, "geo": {"city": "Oslo"}}:
enum class RowShape : uint8_t {
  kFlat,    // id and geo.city
  kNested,  // id and geo
  kWhole,   // One column of CellKind::kRow, if every file is JSON; and otherwise as kNested.
};

// How a column's cells are read, to be ordered and compared.
enum class ColumnType : uint8_t { kText, kNatural, kNumber, kDate, kFolded, kCategory };

enum class DecimalMark : uint8_t {
  kPoint,
  kComma,
  kPointAssumed,  // Nothing has shown that a comma separates thousands, so 1,234 is refused.
  kUnsettled,     // A value with two readings is refused.
};

enum class DateOrder : uint8_t { kDayFirst, kMonthFirst, kUnsettled };

// A comparison by the column's type, or a search for an RE2 pattern. An empty value stands for a
// missing one, which is unequal to any other and neither less nor greater.
struct CellTest {
  enum class Operator : uint8_t {
    kNone,
    kEqual,
    kUnequal,
    kLess,
    kAtMost,
    kGreater,
    kAtLeast,
    kMatches,
    kDiffers
  };

  Operator op = Operator::kNone;
  std::string value;
  bool filters = true;  // The job never sees a row that fails. If not, the cell is 1 or is empty.
};

enum class TimeUnit : uint8_t { kNone, kSecond, kMinute, kHour, kDay, kWeek, kMonth, kYear };

struct ColumnRequest {
  // Which types the data may settle on. A value that fits two, as 20240131 does, is a number except
  // with kDateOrNumber. kDeclared asks only what the file says of its column. kLoosely is
  // kAny for a job that needs only a hint, and so it refuses nothing.
  enum class Guess : uint8_t { kNone, kAny, kNumberOrDate, kDateOrNumber, kDeclared, kLoosely };

  // Cells in any form but the first have 8 bytes, or none if they are empty: an int64_t from
  // `least` to `most` (a uint64_t, if `least` is 0), a double, microseconds since 1970, or 0 or 1.
  // A row with a cell that does not fit is a bad record, which the job never sees.
  enum class Form : uint8_t { kText, kInteger, kReal, kMicroseconds, kBool };

  // What Column::value_type is wanted for. With any after kSample, text takes a pass over the
  // input.
  enum class Typing : uint8_t {
    kNone,
    kOperand,  // For arithmetic, in which a number is a decimal unless it was printed from a float.
    kSample,   // For values one by one, which may differ from the first.
    kEach,     // For values one by one, which are all of one kind.
    kExact,    // For arrays of values.
    kStored,   // For a file, where a cell such as 007 or $5 must stay as it was written.
    kStoredAsJson,
  };

  uint32_t index = 0;  // Among the table's columns.
  ColumnType type = ColumnType::kText;
  Guess guess = Guess::kNone;
  std::string remedy;  // It ends the message about a value that is not of the type.
  Form form = Form::kText;
  bool may_be_empty = true;
  int64_t least = INT64_MIN;
  uint64_t most = INT64_MAX;
  // As in `--sort price`, if a type may follow that. Warnings then say which one to give.
  std::string spelling;
  bool takes_binary = false;  // If not, the engine prints such cells.
  Typing typing = Typing::kNone;
  CellKind given_kind = CellKind::kUnknown;  // For that, if the user has named one.
  bool keeps_nulls = false;                  // Whether a text that --null names stays as it is.
  // For a date: the cell becomes the start of its period, as ISO 8601 has it. That comes before the
  // test.
  TimeUnit bucket = TimeUnit::kNone;
  // Of the bucket, and of the test's value: a name in the tz database, or empty for the column's
  // own.
  std::string time_zone;
  CellTest test;
  uint32_t bucket_width = 1;  // So many of its unit.
};

// A column that was asked for, with what the data has settled.
struct Column {
  uint32_t cell = 0;  // Its place in each row.
  ColumnType type = ColumnType::kText;
  DecimalMark mark = DecimalMark::kPointAssumed;
  DateOrder date_order = DateOrder::kUnsettled;
  std::string name;
  std::string remedy;
  std::string spelling;
  CellType cell_type;   // As its cells come.
  CellType value_type;  // The same with the narrowest kind that holds them, if that was asked for.
  std::string unit;     // The first currency or percent sign that it showed.
  int32_t century = 0;  // From --century, or 0.
  std::vector<std::string> time_formats;  // Those of --time-format, if they are this column's.
  std::string input_zone;                 // Of the times that name none, or empty for UTC.
  std::vector<std::string> nulls;         // The texts of --null.
};

struct TableInfo {
  uint32_t number = 0;                // Among the step's tables.
  std::vector<std::string> names;     // A column with none has its number. Empty with no rows.
  std::vector<std::string> headings;  // As they are written. Empty with no header.
  OutputOptions like_input;  // The format and dialect of its first file, if the output can be so.
  OutputOptions like_input_as_text;  // The same, but CSV in place of a format with types.
  bool has_rows = false;             // A header counts as one.
  bool has_headings = true;
};

}  // namespace faro::raw
