// A partitioner that is a command. It gets the number of reducers as its last argument, reads the
// map's lines, and prints the reducer of each.
#pragma once

#include <faro/raw/spool.h>

#include "jobs/streaming/command_run.h"
#include "jobs/streaming/shuffle_codec.h"

namespace faro::streaming {

class PartitionCommand final : public PairSink {
 public:
  PartitionCommand(TaskContext& task, const RoleConfig& role, const ShuffleCodec& codec,
                   raw::RecordSink& out);

  void Put(std::string_view key, std::string_view value) override;
  void Finish() override;

 private:
  struct Answers final : PairSink {
    explicit Answers(PartitionCommand& command) : owner(command) {}
    void Put(std::string_view line, std::string_view /*value*/) override { owner.TakeAnswer(line); }

    PartitionCommand& owner;
  };

  void TakeAnswer(std::string_view line);
  std::string_view TakeWaiting(size_t size);
  [[noreturn]] void Refuse(const std::string& fault) const;

  const RoleConfig& role_;
  int reducers_;
  const ShuffleCodec& codec_;
  raw::Batcher batcher_;
  // The command may answer only at its end, so the pairs wait here. Each has its two sizes first.
  raw::Spool waiting_;
  uint64_t taken_ = 0;
  std::string_view unread_;  // Of what was read from its file.
  raw::PaddedBuffer buffer_;
  raw::ByteBuilder pair_;
  Answers answers_{*this};
  CommandRun run_;
};

}  // namespace faro::streaming
