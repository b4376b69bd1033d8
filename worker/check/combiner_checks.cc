#include "worker/check/combiner_checks.h"

#include <faro/detail/stable_sort.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "common/protocol/reporting.h"
#include "worker/check/key_checks.h"

namespace faro {
namespace {

using raw::Record;

constexpr size_t kGivenKeyBytes = 64 * kKiB;
constexpr size_t kEmittedRecords = 512;

constexpr size_t kGroupsTried = 32;
constexpr size_t kPipedGroupsTried = 8;  // Each takes four runs of a command.
constexpr uint32_t kRecordsTried = 5;
constexpr size_t kGroupBudget = 32 * kKiB;
constexpr double kRoundingError = 1e-5;  // A sum of floats may be off by this share.

class FixedStream final : public raw::RecordStream {
 public:
  explicit FixedStream(raw::Records records) : records_(records) {}
  raw::Records Next() override { return std::exchange(records_, {}); }

 private:
  raw::Records records_;
};

struct SampleSink final : raw::RecordSink {
  void Put(raw::Records records, const uint16_t* /*partitions*/) override {
    offered += records.size();
    for (const Record& record : records) {
      if (!kept.Full()) kept.Add(record);
    }
  }

  Sample kept{kGroupBudget};
  size_t offered = 0;
};

void AddRecordsOf(const Sample& sample, std::vector<Record>& records) {
  for (uint32_t i = 0; i < sample.Size(); ++i) records.push_back(sample[i]);
}

// Nothing, if the result is too large to keep or left its group.
std::optional<Sample> CombineAlone(OpenJob& job, raw::Records records) {
  FixedStream in(records);
  SampleSink ordered;
  SampleSink strays;
  job.Combine(in, ordered, strays);
  if (strays.offered != 0 || ordered.offered != ordered.kept.Size()) return std::nullopt;
  return std::move(ordered.kept);
}

std::string ListOf(OpenJob& job, raw::Records records) {
  std::string list;
  for (const Record& record : records) {
    const proto::RecordText text = job.Describe(record);
    list += (list.empty() ? "" : ", ") + text.key();
    if (!text.value().empty()) list += ": " + text.value();
  }
  return list;
}

// The words and numbers of a text, in an order of their own.
struct Terms {
  explicit Terms(std::string_view text) {
    const auto is_within = [](unsigned char byte) {
      return std::isalnum(byte) != 0 || byte >= 0x80 || byte == '.' || byte == '-' || byte == '+';
    };
    for (auto start = text.begin(); start != text.end();) {
      const auto end = std::find_if_not(start, text.end(), is_within);
      const std::string_view term(start, end);
      double number = 0;
      if (std::from_chars(term.begin(), term.end(), number).ptr == term.end() && !term.empty() &&
          std::isfinite(number)) {
        numbers.push_back(number);
        has_fraction = has_fraction || term.find_first_of(".e") != std::string_view::npos;
      } else if (!term.empty()) {
        words.emplace_back(term);
      }
      start = std::find_if(end, text.end(), is_within);
    }
    std::ranges::sort(numbers);
    std::ranges::sort(words);
  }

  std::vector<double> numbers;
  std::vector<std::string> words;
  bool has_fraction = false;
};

// A set may come in any order, and a sum of reals be rounded differently. Neither is a fault.
bool MeanTheSame(std::string_view first, std::string_view second) {
  const Terms a(first);
  const Terms b(second);
  const double error = a.has_fraction || b.has_fraction ? kRoundingError : 0;
  return a.words == b.words && std::ranges::equal(a.numbers, b.numbers, [&](double x, double y) {
           return std::abs(x - y) <= error * std::max(std::abs(x), std::abs(y));
         });
}

}  // namespace

proto::Warning ChangedKeyFinding(std::string evidence, std::string fix) {
  return Finding(kCombinerChangesKey,
                 "the combiner emitted a key outside the group that it was given",
                 std::move(evidence),
                 "the record stays in the old key's partition, and a combiner may run on any\n"
                 "share of the records or on none, so the output can vary with --memory",
                 std::move(fix));
}

CombinerKeyCheck::CombinerKeyCheck(OpenJob& job, TaskHost& host)
    : job_(job),
      host_(host),
      room_(host.Task().check_all() ? MaxRecordSize(host.Task().memory()) / 2 : kGivenKeyBytes),
      unchecked_(host.Task().check_all() ? SIZE_MAX : kEmittedRecords) {
  if (!job.Traits().pipes_combine || host.HasFound(kCombinerChangesKey)) unchecked_ = 0;
}

void CombinerKeyCheck::Given(raw::Records records) {
  if (unchecked_ == 0 || !kept_all_) return;
  for (const Record& record : records) {
    if (!given_.empty() && detail::EqualPadded(given_.back().Key(), record.KeyBytes())) continue;
    const size_t size = record.Size() + raw::kPadding + 2 * sizeof(Kept);
    kept_all_ = size <= room_;
    if (!kept_all_) return;
    room_ -= size;
    given_.push_back(
        {std::string(record.data, record.Size()).append(raw::kPadding, '\0'), record.key_size});
  }
}

void CombinerKeyCheck::Emitted(raw::Records records) {
  for (const Record& record : records) {
    if (unchecked_ == 0 || given_.empty()) return;
    --unchecked_;
    const auto next = std::ranges::lower_bound(given_, record.KeyBytes(), {}, &Kept::Key);
    if (next == given_.end() ? !kept_all_ : next->Key() == record.KeyBytes()) continue;

    const Kept& near = next == given_.begin() ? *next : *std::prev(next);
    const auto size = static_cast<uint32_t>(near.padded.size() - raw::kPadding);
    host_.Report(ChangedKeyFinding(
        fmt::format("it emitted {}, which was not among its keys, such as {}",
                    job_.Describe(record).key(),
                    job_.Describe({near.padded.data(), near.key_size, size - near.key_size}).key()),
        "print each key as it came, and change keys in the mapper or the reducer"));
    unchecked_ = 0;
  }
}

CombinerCutCheck::CombinerCutCheck(OpenJob& job, TaskHost& host)
    : job_(job),
      host_(host),
      most_groups_(!host.Task().check_all()     ? 0
                   : job.Traits().pipes_combine ? kPipedGroupsTried
                                                : kGroupsTried),
      open_(kGroupBudget) {}

bool CombinerCutCheck::ContinuesGroup(const Record& record) {
  const Record last = open_[open_.Size() - 1];
  return GroupTogether(job_, last, record) &&
         (job_.Traits().combines_groups || job_.Equal(last, record));
}

void CombinerCutCheck::EndGroup() {
  Sample ended = std::exchange(open_, Sample(kGroupBudget));
  if (ended.Size() >= 2 && groups_.size() < most_groups_) groups_.push_back(std::move(ended));
}

void CombinerCutCheck::Given(raw::Records records) {
  if (groups_.size() == most_groups_) return;
  host_.Check([&] {
    for (const Record& record : records) {
      if (open_.Size() != 0 && !ContinuesGroup(record)) EndGroup();
      if (open_.Size() < kRecordsTried && !open_.Full()) open_.Add(record);
    }
  });
  if (records.empty()) EndGroup();
}

void CombinerCutCheck::Run() {
  host_.Check([&] {
    for (const Sample& group : groups_) {
      std::vector<Record> records;
      AddRecordsOf(group, records);
      if (auto finding = Try(std::move(records))) return host_.Report(std::move(*finding));
    }
  });
}

// Parts of unequal size are what shows a mean of means.
std::optional<proto::Warning> CombinerCutCheck::Try(std::vector<Record> group) {
  if (group.size() == 2) group.push_back(group.back());
  const raw::Records all = group;
  const auto whole = CombineAlone(job_, all);
  const auto first = CombineAlone(job_, all.first(1));
  const auto rest = CombineAlone(job_, all.subspan(1));
  if (!whole || !first || !rest) return std::nullopt;
  std::vector<Record> parts;
  AddRecordsOf(*first, parts);
  AddRecordsOf(*rest, parts);
  const auto is_before = [this](const Record& a, const Record& b) {
    return SortsBefore(job_, a, b);
  };
  detail::StableSort(parts, is_before);
  const auto cut = CombineAlone(job_, parts);
  // With other numbers of records, only the reducer could tell whether they mean the same.
  if (!cut || cut->Size() != whole->Size()) return std::nullopt;

  const auto list = [this](const Sample& sample) {
    std::vector<Record> records;
    AddRecordsOf(sample, records);
    return ListOf(job_, records);
  };
  const std::string together = list(*whole);
  const std::string apart = list(*cut);
  const bool is_cut_short = (together + apart).find("...") != std::string::npos;
  if (is_cut_short || MeanTheSame(together, apart)) return std::nullopt;
  return Finding(
      kCombinerInconsistent, "the combiner's result depends on how the values are cut up",
      fmt::format("of {}\nit makes {}, but of its own results for the first and for the rest, {}",
                  ListOf(job_, all), together, apart),
      "a combiner runs on any share of a group, so the output can be wrong,\n"
      "and differently with each --memory or split",
      "have it emit what can be combined again, such as a sum and a count for a mean,\n"
      "and finish the work in the reducer; or leave the combiner out");
}

}  // namespace faro
