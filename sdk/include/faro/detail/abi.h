// The C interface between the engine and a job's shared object: plain structs and function
// pointers. Records cross it in batches and exceptions never do: a function that returns false has
// already lodged its failure with the engine, and its caller only has to unwind.
//
// The engine runs only jobs of its own version, so raise kAbiVersion with any change.
#pragma once

#include <faro/errors.h>
#include <faro/raw/traits.h>

namespace faro::detail {

inline constexpr uint32_t kAbiVersion = 5;

inline constexpr int kMaxReducers = 10'000;
inline constexpr size_t kMaxCounters = 1'000;

struct Batch {
  const Record* records;
  size_t count;
};

// `next` yields an empty batch at the end. A batch is valid until the next call.
struct StreamRef {
  void* self;
  bool (*next)(void* self, Batch* batch);
};

struct SinkRef {
  void* self;
  bool (*put)(void* self, Batch batch, const uint16_t* partitions);
};

enum class FailureKind : uint8_t {
  kException,  // Not an Error, and worth another try.
  kBadRecord,
  kUsage,
  kFatal,
  kTransient,
};

struct Failure {
  FailureKind kind;
  Text message;
  Text hint;
  Text input;  // These two replace what the engine would show, unless their data is null.
  Text log;
};

enum class Tallied : uint8_t { kGroups, kInputRecords, kHashedRecords, kRecordsFromTable };

// What a job tells a trace, where the engine cannot see it.
enum class Milestone : uint8_t {
  kCallBegins,  // Of the reducer, on the last record that the job took from its stream.
  kCallEnds,
};

// As the methods of raw::SortedRuns.
enum class RunsCall : uint8_t { kPut, kEndRun, kRewind, kNext, kClear };

// Signs of life, in memory that the worker can still read after the task process has crashed.
struct Pulse {
  const char* volatile line;  // The input line that the mapper has, or null.
  volatile uint64_t beats;
};

// What a plan asks of the engine, each with its argument and its result, as Encode writes them.
enum class Service : uint8_t {
  kSetInput,        // InputOptions
  kSetOutput,       // OutputOptions
  kSetSteps,        // How many the job has
  kDescribeOutput,  // OutputOptions; OutputTraits
  kOpenTable,       // TableChoice; TableInfo
  // These take the table's number first.
  kFindColumn,     // A name; an optional index
  kRequireColumn,  // A name and what it is for; an index and TableInfo
  kWholeRow,       // A RowShape; indexes and TableInfo
  kInferColumns,   // ColumnRequests; Columns
  kChooseColumns,  // ColumnRequests, their Columns or none, and whether they are all; Columns
  // These are for the job page. The second is for a map or a reduce.
  kDescribeOperators,  // Operators
  kCountOperators,     // OperatorFigures for each
};

// The rows of a table that a job writes are pieces of cells, each a varint of this and then its
// bytes. An empty piece never continues a cell.
constexpr uint32_t CellHeader(size_t size, bool continues_cell) {
  return static_cast<uint32_t>(2 * size) + (continues_cell ? 3 : 0);
}
constexpr size_t SizeOfPiece(uint32_t header) { return header / 2 - header % 2; }

// Two more headers. The first follows each row. The second comes before a cell that has a kind of
// its own, and that kind follows it.
inline constexpr char kEndOfRow = 1;
inline constexpr char kKindOfCell = 3;

// A warning of this code has its fix in place of its evidence.
inline constexpr std::string_view kDoubtCode = "doubtful-guess";

// The engine's services to one task. raw::Host gives their contracts. Texts that it returns live as
// long as the task.
struct HostApi {
  void* self;
  Pulse* pulse;
  int32_t task;
  int32_t reducers;
  Text plan;
  Text side_folder;
  Text scratch_folder;
  uint64_t job;
  uint64_t attempt;
  uint64_t max_record_size;
  const Text* setting_names;
  size_t setting_count;

  // Returns a text with null data if the setting was not given.
  Text (*setting)(void* self, Text name);

  bool (*next_input)(void* self, InputInfo* input);  // With an empty path after the last.
  bool (*read_lines)(void* self, Batch* lines);
  uint64_t (*offset_of)(void* self, const char* line);  // For null, of the next line.
  bool (*cut)(void* self, uint64_t begin, uint64_t end);

  bool (*write)(void* self, Text bytes, uint64_t records);
  bool (*count)(void* self, Text group, Text name, int64_t amount);
  bool (*tally)(void* self, Tallied what, uint64_t amount);
  bool (*warn)(void* self, Text code, Text message, Text evidence);
  // Succeeds if the line in `pulse` may be skipped.
  bool (*skip_line)(void* self, Text reason);
  bool (*set_plan)(void* self, Text plan);
  void (*fail)(void* self, const Failure* failure);

  // Null unless the task is traced.
  bool (*mark)(void* self, Milestone what);

  uint32_t step;
  bool writes_cells;  // If so, `write` takes whole, padded pieces of cells, and not lines.
  bool (*serve)(void* self, Service service, Text argument, Text* result);  // Until the next call.
  bool (*read_rows)(void* self, Rows* rows);
  bool (*read_records)(void* self, Batch* records);
  bool (*pass_on)(void* self, Batch records, const uint16_t* unused);
  // `output` is its names, each as PutPlain writes a text.
  bool (*write_to)(void* self, Text output, Text bytes, uint64_t records);
  // Lends memory for a hash table, perhaps none; or if `memory` is null, takes it back.
  bool (*lend)(void* self, char** memory, size_t* size);
  bool writes_types;  // Whether the output keeps them, as faro/raw/cell_types.h describes.
  Text earlier_plan;
  uint32_t (*table)(void* self);
  uint32_t (*input_number)(void* self);
  bool (*print)(void* self, Text text);
  // For the failure that follows. `place` may be null.
  void (*annotate)(void* self, const InputPlace* place, Text detail);
  // `set` tells a task's SortedRuns apart. `records` is for kPut and kNext.
  bool (*runs)(void* self, const void* set, RunsCall call, Batch* records);
  uint32_t maps;
  uint32_t earlier_attempts;
  Text handover;  // A Handover, or empty in the first step.
  bool (*share)(void* self, uint64_t type, Text value);
};

// One step of a job, opened for one task. raw::Program gives the contracts.
struct JobApi {
  void* self;
  StepTraits traits;

  bool (*plan)(void* self);
  bool (*map)(void* self, SinkRef out);
  bool (*combine)(void* self, StreamRef in, SinkRef ordered, SinkRef strays);
  bool (*reduce)(void* self, StreamRef in);

  bool (*sort)(void* self, Record* records, size_t count);
  bool (*merge)(void* self, const StreamRef* inputs, size_t count, StreamRef* merged);
  void (*end_merge)(StreamRef merged);
  bool (*equal)(void* self, const Record* a, const Record* b, bool* equal);

  void (*close)(void* self);

  bool (*describe)(void* self, const Record* record, FacetSink out);
  bool (*compare)(void* self, Relation relation, const Record* a, const Record* b, Answer* answer);
  bool (*partition)(void* self, const Record* record, int64_t* partition);

  uint32_t steps = 1;    // Of the whole job, if none is repeated again.
  uint32_t program = 0;  // Its place among raw::Steps.
};

// What a job exports. `abi_version` stays the first member in every version.
struct JobEntry {
  uint32_t abi_version;
  const char* name;
  bool (*open)(const HostApi* host, JobApi* job);
};

inline constexpr const char* kJobEntrySymbol = "faro_job_entry";

}  // namespace faro::detail
