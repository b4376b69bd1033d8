#include "formats/outputs/command_filter.h"

#include "common/commands/reporter.h"
#include "common/errors/error.h"
#include "common/errors/stated_limits.h"

namespace faro {
namespace {

class ShellFilter final : public CommandFilter, PipedProcess::Reader {
 public:
  ShellFilter(const std::string& command, const std::string& folder, ByteSink& out, raw::Host host)
      : name_("the command " + raw::Quote(command)),
        out_(out),
        host_(host),
        reporter_("reporter:", true, host),
        process_(
            {.program = "/bin/sh", .arguments = {"-c", command}, .folder = folder, .name = "sh"},
            *this, reporter_, host) {}

  void Write(std::string_view bytes) override { process_.Feed(bytes); }

  void Finish() override {
    const ExitStatus status = process_.Finish();
    std::string log = reporter_.Finish();
    if (!status.Succeeded()) {
      Error failure = TransientError(
          name_ + " " + status.Describe(),
          "to repeat the failure, leave the command out, and pipe that result into it");
      failure.log = std::move(log);
      throw Error(failure);
    }
    if (process_.DroppedBytes() != 0) {
      host_.Warn("input-not-read",
                 name_ + " exited without reading all its input, and the rest was dropped",
                 "it gets many groups in one stream, so it should read to the end");
    }
    if (process_.IsOutputOpen()) {
      host_.Warn(
          "output-left-open",
          name_ + " exited while a child of it could still print, and any later output was dropped",
          "have it wait for its children, or send their output elsewhere");
    }
  }

 private:
  std::span<char> Room() override { return buffer_; }
  void Take(size_t size) override { out_.Write({buffer_.data(), size}); }

  std::string name_;
  ByteSink& out_;
  raw::Host host_;
  std::vector<char> buffer_ = std::vector<char>(256 * kKiB);
  Reporter reporter_;
  PipedProcess process_;
};

}  // namespace

std::unique_ptr<CommandFilter> StartFilter(const std::string& command, const std::string& folder,
                                           ByteSink& out, raw::Host host) {
  // Another host need not have it.
  const bool has_folder = ::access(folder.c_str(), X_OK) == 0;
  return std::make_unique<ShellFilter>(command, has_folder ? folder : "", out, host);
}

}  // namespace faro
