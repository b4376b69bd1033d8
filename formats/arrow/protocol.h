// What Faro and its Arrow program say to each other. Apache Arrow brings its own protobuf and C++
// library, and takes long to load, so it has a process to itself.
//
// Each frame gets one in reply. A conversation is kRead and then kMore until a batch is empty; or
// kWrite, any number of kMore, and kFinish; or one call of any other code.
#pragma once

#include <faro/raw/options.h>

#include "formats/objects/messages.h"

namespace faro::arrow_protocol {

// The program's one argument. A program of another version refuses it.
inline constexpr const char* kVersion = "5";
inline constexpr int kOtherVersionStatus = 3;  // The program exits with it, if given another.

// Beside its stdin and stdout, the program has this file to map, as frame_channel.h needs.
inline constexpr int kSharedMemoryDescriptor = 3;

// NOLINTNEXTLINE(performance-enum-size): a FrameHeader then has no padding.
enum class Code : uint64_t {
  kDescribe,  // A Reading; the types of its arrays, with their names
  kRead,      // A Reading; the types of the arrays that it asks for
  kWrite,     // A Writing; nothing
  kMore,      // Nothing, and a batch. Or a batch, and bytes of the file.
  kFinish,    // Nothing; the last bytes
  kFooter,    // JoinedParts; the footer of their file
  kBounds,    // A Reading; the Bounds of its row groups
  // As the functions of formats/objects/object_store.h.
  kReach,
  kFind,
  kList,
  kGet,
  kPut,
  kRemove,
  kBeginUploads,
  kSendPart,
  kCompleteUploads,
  kListUploads,
  kAbortUploads,
  kAccess,

  kDone,
  kFailed,  // A Failure
};

struct FrameHeader {
  Code code;
  uint64_t size;
};

// Those below that are not plain bytes are as raw::Encode writes them.

struct Failure {
  std::string message;
  std::string hint;
  bool is_transient = false;
};

struct Reading {
  objects::Object file;  // Of one on a disk it has only the path, as its URL.
  uint64_t memory = 0;
  // It reads the row groups that start in these bytes.
  uint64_t begin = 0;
  uint64_t end = 0;
  bool is_glimpse = false;        // If so, a few rows of the one that they lie in, or none.
  std::vector<uint32_t> columns;  // For kRead, each once and in order.
  std::vector<uint32_t> skipped;  // Row groups, in order.
};

// Of a column in a row group. No value there lies outside them.
struct Bounds {
  uint32_t group = 0;
  uint32_t column = 0;  // An index into Reading::columns.
  raw::CellType type;
  std::string packet;  // An array of the least and the greatest.
};

// A batch is a packet, as formats/columns/packet.h has it. One that is written has a buffer with
// its number of rows, and then the arrays. One that is read has a buffer with this, and then for
// each column a ColumnHeader, its codes, and an array.
struct BatchHeader {
  uint64_t group_offset;
  uint64_t first_row;  // Within the group.
  uint64_t rows;
};

// A column with no codes has an array of its values. Otherwise each row's code, a uint32_t, is its
// value's place in a dictionary. The array is that dictionary, or is empty if the last still holds.
struct ColumnHeader {
  uint64_t array_length;
};

struct Writing {
  std::vector<raw::CellType> types;  // With their names.
  raw::Compression compression = raw::Compression::kNone;
  bool is_joined = false;  // Whether its row groups will move to another file.
  uint64_t memory = 0;
};

// A Parquet file whose row groups have been copied into another.
struct JoinedPart {
  std::string metadata;  // Its footer, without the last eight bytes.
  int64_t shift = 0;     // How much further on they now are.
};
using JoinedParts = std::vector<JoinedPart>;

}  // namespace faro::arrow_protocol
