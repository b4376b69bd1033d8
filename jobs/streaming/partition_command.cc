#include "jobs/streaming/partition_command.h"

#include <charconv>

#include "common/text/text.h"

namespace faro::streaming {
namespace {

using PairSizes = std::array<uint32_t, 2>;

}  // namespace

PartitionCommand::PartitionCommand(TaskContext& task, const RoleConfig& role,
                                   const ShuffleCodec& codec, raw::RecordSink& out)
    : role_(role),
      reducers_(task.JobConfig().reducers),
      codec_(codec),
      batcher_(out),
      waiting_(task.Host().ScratchFolder(), size_t{256} << 10),
      run_(task, role, true, answers_, [&role] {
        return CommandRun::Reproduction{{}, "pipe the mapper's lines into " + role.command};
      }) {}

void PartitionCommand::Put(std::string_view key, std::string_view value) {
  pair_.Clear();
  pair_.AddPlain(PairSizes{static_cast<uint32_t>(key.size()), static_cast<uint32_t>(value.size())});
  pair_.Add(key);
  waiting_.Add(pair_.View(), value);
  run_.Put(key, value);
}

std::string_view PartitionCommand::TakeWaiting(size_t size) {
  constexpr size_t kReadSize = size_t{64} << 10;
  if (unread_.size() < size) {
    // A copy, since the spool's own memory changes with each pair that comes.
    raw::PaddedBuffer from_disk;
    const std::string_view bytes = waiting_.Read(taken_, std::max(size, kReadSize), from_disk);
    char* const copy = buffer_.Reserve(bytes.size());
    unread_ = {copy, raw::Copy(copy, bytes)};
  }
  taken_ += size;
  return std::exchange(unread_, unread_.substr(size)).substr(0, size);
}

void PartitionCommand::TakeAnswer(std::string_view line) {
  if (taken_ == waiting_.Size()) Refuse("printed more lines than it was given");
  const std::string_view number = Trim(line);
  int reducer = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), reducer);
  if (error != std::errc() || end != number.end() || reducer < 0 || reducer >= reducers_)
    Refuse("printed " + raw::Quote(line));
  PairSizes sizes{};
  raw::GetPlain(TakeWaiting(sizeof sizes).data(), sizes);
  const std::string_view pair = TakeWaiting(size_t{sizes[0]} + sizes[1]);
  batcher_.Add(codec_.Encode(pair.substr(0, sizes[0]), pair.substr(sizes[0]), batcher_),
               static_cast<uint16_t>(reducer));
}

void PartitionCommand::Finish() {
  run_.Finish();
  if (taken_ != waiting_.Size()) Refuse("printed fewer lines than it was given");
  batcher_.Flush();
}

void PartitionCommand::Refuse(const std::string& fault) const {
  throw Error("the partitioner " + raw::Quote(role_.command) + " " + fault,
              "for each line that it reads, it has to print a number from 0 to " +
                  std::to_string(reducers_ - 1));
}

}  // namespace faro::streaming
