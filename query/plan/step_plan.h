// A query as its planning task has bound it, for the other tasks.
//
// Operators are gathered into stages, each of which is one walk over groups. A step of the job is a
// stage that may shuffle, and then the stages that can take its rows as they come. A stage that
// works on each row alone needs no groups, and may also run in the maps, before the shuffle.
#pragma once

#include <faro/raw/options.h>

#include <algorithm>
#include <optional>

#include "formats/values/row_deriver.h"
#include "query/expressions/program.h"

namespace faro::query {

using raw::Column;

struct KeyColumn {
  Column column;
  bool descending = false;
  Period bucket;
  bool ignores_kinds = false;  // So that JSON's 7 matches any other format's.
};

// One accumulator of one column. Functions that need the same share it.
struct Measure {
  std::string accumulator;
  Column column;
  bool is_loose = false;  // The column's type is only a hint, and no cell is refused.
  // For a collection: whether it makes a list, and not the text that CSV has.
  bool as_json = false;
};

// What a row takes through the shuffle for the columns that are added to it.
struct RowInput {
  Column column;
  bool is_operand = false;  // If not, it is the cell.
};

// A column of output that is computed.
struct Computed {
  std::string heading;
  Column column;                   // That it is of, if any.
  std::vector<uint32_t> measures;  // Among the plan's, for a function;
  uint32_t input = 0;              // and otherwise one of its inputs.
  std::string function;            // As it is written, such as p95.
  std::string flag;                // For an added column, with its own argument.
  std::string argument;
};

// A column as Python gets it, which is of its value type.
struct Passed {
  Column column;
  bool is_given = false;  // Whether the user gave the kind.
  bool is_key = false;
  bool is_sorted = false;  // If so, the maps have checked its cells.
  bool opens_key = false;  // If so, its cell is read from there, and is not written twice.
};

// What Python gets of each row.
struct Passing {
  std::vector<Passed> columns;
  uint32_t row_width = 0;      // The columns after these are only for the key.
  std::vector<uint32_t> keys;  // Among the columns.
};

// What is made of the rows of one table.
struct RowPlan {
  // A cell for each way that a column is read. A request's index is its place in the rows that
  // come.
  std::vector<ChosenColumn> input;
  bool reads_whole_rows = false;

  std::vector<KeyColumn> by;
  std::vector<KeyColumn> sort;
  std::string key_end;            // It tells the sides of a join apart.
  uint64_t top = 0;               // 0 for all.
  bool top_is_only_seen = false;  // Whether the last of those is kept only for --lead to see.

  std::vector<Column> folders;  // Their values name the folder that a row goes to.
  std::vector<std::string> folder_names;
  std::vector<uint32_t> written;  // The cells that open each row of output.

  std::optional<Column> clock;  // The first sort column, if gaps in it are measured.
  std::vector<Measure> measures;
  std::vector<RowInput> inputs;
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

  raw::TableChoice table;
  raw::RowShape shape = raw::RowShape::kFlat;
  RowPlan joined;
  std::vector<Run> runs;
  bool is_as_of = false;
  bool is_inner = false;
  std::string within;   // As Gap::number, or empty.
  std::string counter;  // Of the rows with no match.
  // If the maps do it: the joined table, as query/joins/broadcast_join.cc lays it out.
  std::string broadcast_rows;
};

// Rows go to Python: to a function, or with none into the output, for the package to read.
struct Apply {
  std::string function;
  bool takes_groups = false;
  bool takes_columns = false;  // As Arrow has them, and not as rows.
  std::string python;
  std::string folder;
};

// Expressions over each row. The numbers are those of instructions.
struct Calculation {
  // A row for which one fails is bad, unless a filter has left it out.
  struct Action {
    uint32_t result;
    bool filters = false;
  };
  struct Scan {
    uint32_t state;
    uint32_t start;
    uint32_t result;
  };
  // It follows the cells that are passed on.
  struct Output {
    std::optional<uint32_t> result;  // With none, it is a copy of a cell.
    uint32_t cell = 0;
    CellType type;
  };

  expressions::Program program;
  std::vector<Action> actions;
  std::vector<Scan> scans;   // In place of actions.
  uint32_t number_cell = 0;  // For those: it has each row's number in its group.
  std::vector<Output> outputs;
};

// A row for each element of a list, which follows the cells that are passed on.
struct Explosion {
  Column list;
  CellType element;
};

// Rows for the buckets between those that a group has. The plan's clock is the bucket.
struct GapFilling {
  enum class Filling : uint8_t { kNull, kKey, kBucket, kZero };

  Period period;
  std::string zone;
  std::vector<Filling> cells;
};

struct Stage {
  // Whether it takes and gives batches of rows, and has no groups of its own.
  bool IsRowWise() const { return calculation || explosion; }

  RowPlan rows;
  std::optional<Join> join;
  std::optional<Apply> apply;
  std::optional<Calculation> calculation;
  std::optional<Explosion> explosion;
  std::optional<GapFilling> gaps;

  // For the job page: the flags that filter its input, its other flags, and where its rows go.
  std::vector<std::string> test_words;
  std::vector<std::string> words;
  bool feeds_command = false;
};

struct Step {
  // The one that reads the step's input.
  Stage& FirstStage() { return in_maps.empty() ? stages[0] : in_maps[0]; }

  std::vector<Stage> in_maps;  // Those that are row-wise, and any join whose rows are broadcast.
  std::vector<Stage> stages;
  bool shuffles = true;
  uint32_t cut_width = 0;  // How many of the first stage's keys may decide a row's reducer.
  raw::OutputOptions output;
};

struct StepPlan {
  // This step, and the later ones as far as the first function or command. What follows that is
  // bound when its result is known.
  std::vector<Step> steps;
  uint32_t bound_in_step = 0;
  std::optional<uint32_t> next_operator;
  bool has_seamless_output = false;  // As raw::OutputTraits has it.
  // After a function: the form of the job's input, which its output follows.
  std::optional<raw::OutputOptions> like_input;

  std::vector<std::string> cuts;  // The least group key of each reducer after the first.
};

}  // namespace faro::query
