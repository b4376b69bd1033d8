// A conversation with the Arrow program, which formats/arrow/protocol.h describes.
#pragma once

#include <faro/raw/bytes.h>

#include "common/errors/checkpoint.h"
#include "formats/arrow/protocol.h"
#include "formats/columns/packet.h"

namespace faro {

// Everything here throws Error. A thread keeps its programs between conversations, since they are
// slow to start.
class ArrowLink {
 public:
  // If this build has none, or its libraries are missing, the error says how to get them.
  explicit ArrowLink(std::string_view needed_by = "this job");
  ArrowLink(const ArrowLink&) = delete;
  ArrowLink& operator=(const ArrowLink&) = delete;
  ~ArrowLink();

  // The reply is padded, and valid until the next call. If `checkpoint` throws during the wait, the
  // program is killed.
  std::string_view Call(arrow_protocol::Code code, std::string_view request = {},
                        const Checkpoint& checkpoint = {});

  // Makes a request that Call need not copy. It ends the validity of the last such.
  std::string_view Pack(const batches::Buffers& buffers);

  // Has a program load meanwhile, for this thread's next conversation. A failure is left for that.
  static void StartAhead() noexcept;

  // Ends the programs that this thread has no use for now.
  static void EndIdle();

 private:
  struct Program;

  static std::vector<std::unique_ptr<Program>>& Idle();
  Program& Running() const;
  void AwaitReply(const Checkpoint& checkpoint);
  [[noreturn]] void RefuseEnded();

  std::unique_ptr<Program> program_;
  bool reads_file_ = false;  // Whether the conversation is about a file of the user's.
};

}  // namespace faro
