// Microbenchmarks of the loops that every record passes through. An item is a record.
#include <benchmark/benchmark.h>
#include <faro/detail/merger.h>
#include <faro/detail/ordered_codec.h>
#include <faro/detail/stable_sort.h>
#include <faro/line.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <deque>
#include <fstream>
#include <random>

#include "common/files/fd.h"
#include "formats/lines/line_reader.h"
#include "worker/sort/sort_buffer.h"

namespace faro {
namespace {

using raw::Record;
using raw::Records;
using raw::RecordStream;
using Random = std::mt19937_64;
using MakeText = std::string (*)(Random&);

constexpr size_t kFewRecords = size_t{1} << 16;  // Stay in the cache, but defeat branch prediction.
constexpr size_t kManyRecords = size_t{1} << 20;  // Miss the cache, as a real buffer does.
constexpr size_t kMemory = size_t{128} << 20;
constexpr uint32_t kPartitions = 2;

struct Reading {
  int year;
  int temp;
};

struct Visit {
  std::string user;
  int64_t time;
};

std::string Letters(Random& random, size_t size) {
  std::string letters(size, ' ');
  for (char& letter : letters) letter = static_cast<char>('a' + random() % 26);
  return letters;
}

int SmallInteger(Random& random) { return static_cast<int>(random() % 1001) - 500; }
int64_t LargeInteger(Random& random) { return static_cast<int64_t>(random() >> 8); }
double Price(Random& random) { return static_cast<double>(random() % 1'000'000) / 100; }
Reading AnyReading(Random& random) {
  return {1900 + static_cast<int>(random() % 125), SmallInteger(random)};
}

std::string Word(Random& random) { return Letters(random, 3 + random() % 10); }
std::string EightBytes(Random& random) { return Letters(random, 8); }
std::string LongLine(Random& random) { return Letters(random, 99); }
std::string Url(Random& random) { return "https://www.example.com/products/item/" + Word(random); }
std::string FewWords(Random& random) { return "word" + std::to_string(random() % 1000); }
std::string LargeIntegerLine(Random& random) { return std::to_string(LargeInteger(random)); }
std::string PriceLine(Random& random) { return fmt::format("{}", Price(random)); }
std::string ReadingLine(Random& random) {
  const Reading reading = AnyReading(random);
  return fmt::format("{} {}", reading.year, reading.temp);
}
Visit AnyVisit(Random& random) { return {Word(random), LargeInteger(random)}; }

template <class T>
std::vector<T> Draw(T (*make)(Random&), size_t count) {
  Random random(1);
  std::vector<T> values(count);
  for (T& value : values) value = make(random);
  return values;
}

// Texts as keys, laid out as the engine takes them. The bytes are also a file of lines.
class Keys {
 public:
  explicit Keys(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) bytes_.append(text).append("\n");
    bytes_.append(raw::kPadding, '\n');
    const char* at = bytes_.data();
    for (const std::string& text : texts) {
      records_.push_back({at, static_cast<uint32_t>(text.size()), 0});
      at += text.size() + 1;
    }
  }
  Keys(const Keys&) = delete;

  Records All() const { return records_; }
  std::string_view Lines() const { return {bytes_.data(), bytes_.size() - raw::kPadding}; }

 private:
  std::string bytes_;
  std::vector<Record> records_;
};

class SpanStream final : public RecordStream {
 public:
  explicit SpanStream(Records records) : unread_(records) {}

  Records Next() override {
    const Records batch = unread_.first(std::min(unread_.size(), raw::kBatchRecords));
    unread_ = unread_.subspan(batch.size());
    return batch;
  }

 private:
  Records unread_;
};

// What a job with a sort comparator gives the engine.
class ComparatorOrder final : public KeyOrder {
 public:
  using Head = std::string_view;

  static uint64_t Load(const Record& record, Head& head) {
    head = record.KeyBytes();
    return 0;
  }
  static bool Less(Head a, Head b) { return a < b; }

  bool SortsBytes() const override { return false; }
  bool Equal(const Record& a, const Record& b) override { return a.KeyBytes() == b.KeyBytes(); }

  void Sort(std::span<Record> records) override {
    std::vector<Record> sorted(records.begin(), records.end());
    detail::StableSort(
        sorted, [](const Record& a, const Record& b) { return Less(a.KeyBytes(), b.KeyBytes()); });
    std::ranges::copy(sorted, records.begin());
  }

  std::unique_ptr<RecordStream> Merge(const std::vector<RecordStream*>& inputs) override {
    return std::make_unique<detail::Merger<ComparatorOrder>>(inputs, *this);
  }
};

size_t Drain(RecordStream& stream) {
  size_t count = 0;
  for (Records batch; !(batch = stream.Next()).empty(); count += batch.size()) {
    benchmark::DoNotOptimize(batch.data());
  }
  return count;
}

// Times `pass`, which returns how many records it handled.
void Time(benchmark::State& state, auto pass) {
  size_t records = 0;
  while (state.KeepRunning()) records += pass();
  state.SetItemsProcessed(static_cast<int64_t>(records));
}

void TimeEach(benchmark::State& state, const auto& values, auto handle) {
  Time(state, [&] {
    for (const auto& value : values) {
      auto result = handle(value);
      benchmark::DoNotOptimize(result);
    }
    return values.size();
  });
}

void ReadLines(benchmark::State& state, MakeText make) {
  const Keys keys(Draw(make, kManyRecords));
  const Fd file(::memfd_create("lines", 0));
  const std::string path = fmt::format("/proc/self/fd/{}", file.Get());
  std::ofstream(path) << keys.Lines();
  Time(state, [&] {
    LineReader reader({path}, kMemory);
    size_t lines = 0;
    for (SourceBatch batch; !(batch = reader.Next()).Empty();) lines += batch.rows.count;
    return lines;
  });
}
BENCHMARK_CAPTURE(ReadLines, short, ReadingLine);
BENCHMARK_CAPTURE(ReadLines, long, LongLine);

template <class T, MakeText kMake>
void Parse(benchmark::State& state) {
  const Keys keys(Draw(kMake, kFewRecords));
  TimeEach(state, keys.All(), [](const Record& line) { return Line(line).Parse<T>(); });
}
BENCHMARK_TEMPLATE(Parse, Reading, ReadingLine);
BENCHMARK_TEMPLATE(Parse, int64_t, LargeIntegerLine);
BENCHMARK_TEMPLATE(Parse, double, PriceLine);
BENCHMARK_TEMPLATE(Parse, std::string_view, Word);

template <auto kMake>
void EncodeKey(benchmark::State& state) {
  const detail::PaddedBuffer key(256);
  TimeEach(state, Draw(kMake, kFewRecords),
           [&](const auto& value) { return detail::PutOrdered<false, true>(key.Data(), value); });
}
BENCHMARK_TEMPLATE(EncodeKey, AnyReading);
BENCHMARK_TEMPLATE(EncodeKey, Price);
BENCHMARK_TEMPLATE(EncodeKey, AnyVisit);

enum class Buffer : uint8_t { kInteger, kPrefix, kComparator };

// A whole round: add, sort, and read every partition.
void Sort(benchmark::State& state, Buffer kind, MakeText make) {
  const Keys keys(Draw(make, kManyRecords));
  std::vector<uint16_t> partitions;
  for (const Record& key : keys.All()) {
    partitions.push_back(std::hash<std::string_view>()(key.KeyBytes()) % kPartitions);
  }
  std::vector<char> memory(kMemory);
  ComparatorOrder order;
  const auto buffer = kind == Buffer::kInteger ? MakeIntegerSortBuffer(memory, kPartitions, 8)
                      : kind == Buffer::kPrefix
                          ? MakePrefixSortBuffer(memory, kPartitions)
                          : MakeComparatorSortBuffer(memory, kPartitions, order);
  Time(state, [&] {
    buffer->Add(keys.All(), partitions.data());
    buffer->Sort();
    size_t count = 0;
    for (uint32_t partition = 0; partition < kPartitions; ++partition) {
      if (RecordStream* const stream = buffer->Partition(partition)) count += Drain(*stream);
    }
    buffer->Clear();
    return count;
  });
}
BENCHMARK_CAPTURE(Sort, integer, Buffer::kInteger, EightBytes);
BENCHMARK_CAPTURE(Sort, prefix_words, Buffer::kPrefix, Word);
BENCHMARK_CAPTURE(Sort, prefix_ties, Buffer::kPrefix, FewWords);
BENCHMARK_CAPTURE(Sort, prefix_urls, Buffer::kPrefix, Url);
BENCHMARK_CAPTURE(Sort, prefix_long, Buffer::kPrefix, LongLine);
BENCHMARK_CAPTURE(Sort, comparator, Buffer::kComparator, Word);

// The argument is the number of sorted runs.
template <class Order, MakeText kMake>
void Merge(benchmark::State& state) {
  const size_t run_size = kManyRecords / static_cast<size_t>(state.range(0));
  std::vector<std::string> texts = Draw(kMake, kManyRecords);
  for (size_t at = 0; at < kManyRecords; at += run_size) {
    std::ranges::sort(std::span(texts).subspan(at, run_size));
  }
  const Keys keys(texts);
  Time(state, [&] {
    std::deque<SpanStream> runs;
    std::vector<RecordStream*> inputs;
    for (size_t at = 0; at < kManyRecords; at += run_size) {
      inputs.push_back(&runs.emplace_back(keys.All().subspan(at, run_size)));
    }
    detail::Merger<Order> merger(inputs, {});
    return Drain(merger);
  });
}
BENCHMARK_TEMPLATE(Merge, detail::ByteOrder, Word)->Arg(2)->Arg(16)->Arg(128);
BENCHMARK_TEMPLATE(Merge, detail::ByteOrder, Url)->Arg(16);
BENCHMARK_TEMPLATE(Merge, ComparatorOrder, Word)->Arg(16);

template <auto kMake>
void Format(benchmark::State& state) {
  const detail::PaddedBuffer text(detail::kMaxNumberWidth);
  TimeEach(state, Draw(kMake, kFewRecords),
           [&](auto number) { return detail::FormatNumber(text.Data(), number); });
}
BENCHMARK_TEMPLATE(Format, SmallInteger);
BENCHMARK_TEMPLATE(Format, LargeInteger);
BENCHMARK_TEMPLATE(Format, Price);

}  // namespace
}  // namespace faro
