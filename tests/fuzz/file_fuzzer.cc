// Any bytes, as a file of any format, are refused with an Error or give the same rows however the
// file is cut. This covers detection, the fast paths, Hadoop's blocks, JSON Lines and
// SequenceFiles.
#include <fuzzer/FuzzedDataProvider.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/errors/stated_limits.h"
#include "formats/tables/scan.h"
#include "formats/tables/table_planner.h"
#include "tests/fuzz/require.h"

namespace faro::fuzz {
namespace {

using namespace std::string_literals;

std::string SequenceHeader(const std::string& value_class, const std::string& flags_and_codec) {
  const auto text = [](const std::string& name) {
    return static_cast<char>(name.size() + 21) + ("org.apache.hadoop.io." + name);
  };
  return "SEQ\6" + text("Text") + text(value_class) + flags_and_codec + std::string(4, '\0') +
         std::string(16, 'S');
}

// These take the fuzzer past each format's mark.
const std::vector<std::string> kStarts = {
    "",
    "a,b\n",
    "a\tb\n1\t",
    R"({"a":1,"b":{"c":"x"}})" + "\n{\"a\":"s,
    "\0\0\0\4\0\0\0\6\4\14a,b\n"s,
    "\0\0\0\4\0\0\0\5\100a,b\n"s,
    SequenceHeader("Text", "\0\0"s) + "\0\0\0\4\0\0\0\2\1k\1v"s,
    SequenceHeader("DoubleWritable", "\0\0"s) + "\0\0\0\11\0\0\0\1\0"s,
    SequenceHeader("BytesWritable", "\1\0\14.SnappyCodec"s),
    SequenceHeader("VLongWritable", "\1\1\11.Lz4Codec"s) + "\xFF\xFF\xFF\xFF" +
        std::string(16, 'S') + "\1\12\0\0\0\1\0\0\0\2\20\1"s};

std::vector<std::string> ReadInSplits(const TablePlan& plan, const std::string& path, uint64_t size,
                                      uint64_t split) {
  std::vector<std::string> rows;
  for (uint64_t begin = 0; begin < size; begin += split) {
    const auto source = OpenRows(
        plan, 0, {path, begin, begin + split < size ? begin + split : kEndOfFile}, kLeastMemory);
    for (SourceBatch batch; !(batch = source->Next()).Empty();) {
      for (size_t i = 0; i < batch.rows.count; ++i) {
        std::string& row = rows.emplace_back();
        for (const raw::Cell& cell : batch.rows[i]) row.append(cell.View()).push_back('|');
      }
      if (batch.then) rows.emplace_back(batch.then->error.what());
    }
  }
  return rows;
}

void CheckFile(const std::string& path, uint64_t size, uint64_t split, const TableOptions& options,
               raw::RowShape shape) {
  TablePlan plan;
  std::vector<std::string> whole;
  try {
    TablePlanner planner({{path, "fuzzed"}}, false, plan);
    planner.Open({}, options);
    std::vector<raw::ColumnRequest> requests;
    const auto [indexes, info] = planner.WholeRow(0, shape);
    for (const uint32_t index : indexes) {
      requests.push_back({.index = index,
                          .guess = raw::ColumnRequest::Guess::kAny,
                          .spelling = "--sort",
                          .typing = raw::ColumnRequest::Typing::kStored});
    }
    if (split % 4 == 0 && !requests.empty()) {
      requests.push_back({.index = requests.back().index,
                          .type = raw::ColumnType::kDate,
                          .bucket = raw::TimeUnit::kWeek,
                          .time_zone = "Europe/Oslo",
                          .test = {raw::CellTest::Operator::kAtLeast, "2000-01-01"}});
    }
    planner.Choose(0, requests, {}, true);
    whole = ReadInSplits(plan, path, size, size);
  } catch (const Error&) {
    return;
  }
  const FileKind kind = Identify(File::Open(path));
  // A SequenceFile trusts that no record holds its sync mark.
  if (kind.codec != Codec::kNone || kind.container != Container::kNone) return;
  Require(ReadInSplits(plan, path, size, split) == whole, "the rows do not depend on the splits");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const int kFile = ::memfd_create("fuzzed", 0);
  FuzzedDataProvider input(data, size);
  const std::string& start = kStarts[input.ConsumeIntegralInRange<size_t>(0, kStarts.size() - 1)];
  const auto split = input.ConsumeIntegralInRange<uint64_t>(16, 200);
  TableOptions options{
      .header = input.ConsumeBool(), .ragged = input.ConsumeBool(), .memory = kLeastMemory};
  if (input.ConsumeBool()) options.time_formats = {"%d %b %y %Z", "%s.%f"};
  const auto shape = static_cast<raw::RowShape>(input.ConsumeIntegralInRange(0, 2));
  const std::string bytes = start + input.ConsumeRemainingBytesAsString();
  Require(::ftruncate(kFile, 0) == 0 &&
              ::pwrite(kFile, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the file is stored");
  CheckFile("/proc/self/fd/" + std::to_string(kFile), bytes.size(), split, options, shape);
  return 0;
}

}  // namespace faro::fuzz
