// What each step of a traced job did, in the order in which it is told.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/trace.pb.h"

namespace faro::explain {

using RecordId = size_t;  // A place in Story::records.

// One record, from the mapper or combiner that emitted it to the code that used it up.
struct Record {
  proto::RecordText text;
  uint32_t partition = 0;
};

struct OutputLine {
  std::string text;
  size_t after = 0;        // How many of its event's records came before it.
  std::string folder;      // Of a named output.
  bool passed_on = false;  // It is a record for the next step.
};

enum class Section : uint8_t { kMap, kSort, kMerge, kReduce };

struct Event {
  enum class Kind : uint8_t {
    kLine,      // A line of input, and what the mapper made of it.
    kEmit,      // What a map emitted or wrote for no one line.
    kSort,      // One partition of a spill, sorted.
    kCombine,   // What the combiner made of the sort before it.
    kMerge,     // A reducer's input.
    kBoundary,  // The two neighbours between which a new group starts.
    kReduce,    // One call of the reducer, or a piped reducer's whole run.
    kWrite,     // What a reducer wrote outside its calls.
    kCompare,   // One call of a comparator, on its two records.
  };

  Section section;
  Kind kind;
  uint32_t task;  // A map in the first two stages, and then a reducer.
  std::vector<RecordId> records;
  std::vector<OutputLine> output;
  std::string text;  // A line; a comparator's result; or the reason for a boundary.

  // For kLine.
  std::string file;
  uint64_t offset = 0;
  uint64_t line = 0;  // 0 for a record that starts within a line.
  std::optional<std::string> skipped;
  bool failed = false;  // The job's error is about it.

  // For kSort and kCombine.
  uint32_t spill = 0;
  uint32_t partition = 0;

  size_t runs = 0;                   // For kMerge.
  size_t call = 0;                   // For kReduce, from 1.
  size_t read = 0;                   // For kReduce: how many records the call came to.
  bool by_group_comparator = false;  // For kCompare.
};

struct Story {
  proto::TraceStart job;  // Without the fields that are about one task.
  uint32_t maps = 0;
  bool with_comparisons = false;
  std::optional<std::string> followed_key;
  std::vector<Record> records;
  std::vector<Event> events;  // By stage, then by task, then as they happened.

  const proto::RecordText& TextOf(RecordId record) const { return records[record].text; }
};

// One for each step that began.
using Stories = std::vector<Story>;

// "key: value", or the key alone.
std::string KeyAndValue(const proto::RecordText& record);

// Why `a` sorts before `b`, or beside it, in an order of key bytes.
std::string DecidingField(const proto::RecordText& a, const proto::RecordText& b);

// Why two neighbours are of different groups, where no comparator said so.
std::string DifferingField(const proto::RecordText& a, const proto::RecordText& b);

// In hexadecimal, with a space between fields.
std::string KeyBytes(const proto::RecordText& record);

}  // namespace faro::explain
