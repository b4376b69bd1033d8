// A command with all three of its standard streams on pipes.
#pragma once

#include <faro/raw/host.h>

#include <functional>

#include "common/processes/process.h"

namespace faro {

// Whenever it waits on one pipe it serves the other two, so no command can deadlock it. The command
// stays in the task's process group, so whatever it starts ends with the task process.
class PipedProcess {
 public:
  class Reader {
   public:
    virtual ~Reader() = default;
    virtual std::span<char> Room() = 0;
    virtual void Take(size_t size) = 0;  // That many bytes, at least one, are now in Room.
  };

  // It sets the options' descriptors and grouping. Throws an Error.
  PipedProcess(SpawnOptions options, Reader& output, Reader& errors, raw::Host host);

  // Returns once the bytes are in the pipe. Once the command has exited, they are dropped.
  void Feed(std::string_view bytes);

  // For a command that outlives a task: the next one takes it over.
  void HandTo(Reader& output, Reader& errors, raw::Host host);

  // Serves its output until `is_enough()`. Returns false if it exits before that.
  bool ReadUntil(const std::function<bool()>& is_enough);

  // Ends its input, and returns how it ended. A child that the command has left behind gets one
  // second to close the output.
  ExitStatus Finish();

  bool IsOutputOpen() const { return static_cast<bool>(output_.pipe); }
  uint64_t DroppedBytes() const { return dropped_; }

 private:
  struct Printed {
    Reader* reader;
    Fd pipe;

    size_t Read();
    void ReadQueued();
  };

  void Pump(std::string_view& input);
  void Reap();

  raw::Host host_;
  Fd input_;
  // We keep the command's own end of its input too. So a write never meets a broken pipe, and we
  // can see a slow command read.
  Fd input_peek_;
  Printed output_;
  Printed errors_;
  std::unique_ptr<Child> child_;
  Fd exit_;  // Closed once the command has exited.
  int last_queued_ = 0;
  uint64_t dropped_ = 0;
};

}  // namespace faro
