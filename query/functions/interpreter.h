// A task's use of the user's Python, which python/faro/_worker.py runs in.
#pragma once

#include <faro/raw/writer.h>

#include "common/commands/reporter.h"
#include "formats/columns/packet.h"
#include "query/plan/step_plan.h"

namespace faro::query {

// The process lasts from task to task, so that the function's imports are paid for once. Everything
// here throws an Error if the function fails, or if the process ends.
class Interpreter final : PipedProcess::Reader {
 public:
  // The function's results go to `out`, which is null if it is only to be loaded.
  Interpreter(const Apply& option, raw::Host host, raw::Writer* out);

  void Send(std::string_view packet);

  // Waits until it has dealt with all that it was sent.
  void Finish();

 private:
  std::span<char> Room() override;
  void Take(size_t size) override;
  void Obey(const batches::Buffers& packet);
  [[noreturn]] void RefuseEnded();

  raw::Host host_;
  raw::Writer* out_;
  Reporter reporter_;
  std::unique_ptr<PipedProcess> process_;
  raw::ByteBuilder received_;
  bool is_done_ = false;
};

}  // namespace faro::query
