// What a step of `faro group` is to do, as its planning task has settled it for the others.
#pragma once

#include <faro/raw/options.h>

#include <algorithm>
#include <optional>

namespace faro::group {

using raw::Column;

struct KeyColumn {
  Column column;
  bool descending = false;
  raw::TimeUnit bucket = raw::TimeUnit::kNone;
};

// Something that is taken of a column in each row. Aggregates and added columns are made of these,
// and share them.
struct Part {
  enum class Kind : uint8_t {
    kSum,
    kSquares,
    kMin,
    kMax,
    kFirst,
    kLast,
    kCollect,
    kValues,  // The sort key of each value that is not missing.
    kCells,   // The same, each followed by its cell and then by the key's size as a uint32_t.
  };

  bool Sums() const { return kind == Kind::kSum || kind == Kind::kSquares; }
  bool Compares() const { return kind == Kind::kMin || kind == Kind::kMax; }
  bool FillsBag() const { return kind == Kind::kValues || kind == Kind::kCells; }

  Kind kind = Kind::kSum;
  Column column;
  bool is_loose = false;  // The column's type is only a hint, and no cell is refused.
};

// A column of output that is computed.
struct Computed {
  std::string heading;
  Column column;                // That it is of, if any.
  std::vector<uint32_t> parts;  // Among the query's.
  std::string function;         // As it is written, such as p95.
  std::string flag;             // For an added column, with its own argument.
  std::string argument;
};

// A column as Python gets it.
struct Passed {
  Column column;
  raw::CellKind kind = raw::CellKind::kText;
  uint32_t places = 0;    // Of a decimal.
  bool is_given = false;  // Whether the user gave the kind.
  bool is_key = false;
  bool is_sorted = false;   // If so, the maps have checked its cells.
  bool opens_key = false;   // If so, its cell is read from there, and is not written twice.
  std::string ambiguity{};  // Why it is text, if a flag could have made it numbers or dates.
};

// What Python gets of each row.
struct Passing {
  std::vector<Passed> columns;
  uint32_t row_width = 0;      // The columns after these are only for the key.
  std::vector<uint32_t> keys;  // Among the columns.
};

// What is made of the rows of one table.
struct Query {
  bool Has(Part::Kind kind) const { return std::ranges::count(parts, kind, &Part::kind) != 0; }

  std::vector<KeyColumn> by;
  std::vector<KeyColumn> sort;
  std::string key_end;  // It tells the sides of a join apart.
  uint64_t top = 0;     // 0 for all.

  std::vector<Column> folders;    // Their values name the folder that a row goes to.
  std::vector<uint32_t> written;  // The cells that open each row of output.

  std::optional<Column> clock;  // The first sort column, if gaps in it are measured.
  std::vector<Part> parts;
  // With any of these there is a row for each group, or with a gap for each session.
  std::vector<Computed> aggregates;
  std::string session_gap;  // As Gap::number.
  std::vector<Computed> added;

  std::optional<Passing> passing;
  std::vector<Column> checked;  // A row is bad unless these fit their types.
};

struct Join {
  // Neighbouring cells of output from one side.
  struct Run {
    bool is_joined = false;
    uint32_t cells = 0;
  };

  Query joined;
  std::vector<Run> runs;
  bool is_as_of = false;
  bool is_inner = false;
  std::string within;   // As Gap::number, or empty.
  std::string counter;  // Of the rows with no match.
};

// The order of a step's result, by which the next may spare a shuffle.
struct ResultOrder {
  static constexpr uint32_t kAnywhere = UINT32_MAX;

  std::vector<KeyColumn> keys;  // Under the result's names.
  // Rows that agree in this many of the first keys are in one part.
  uint32_t cut_width = kAnywhere;
};

struct StepPlan {
  Query query;
  std::optional<Join> join;
  std::vector<std::string> cuts;  // The least group key of each reducer after the first.
  bool shuffles = true;
  ResultOrder order;
  // After a function: the form of the job's input, which its output follows.
  std::optional<raw::OutputOptions> like_input;
};

}  // namespace faro::group
