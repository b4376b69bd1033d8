// The files that one attempt writes, in a folder of its own that is laid out as the output will be.
#pragma once

#include "formats/outputs/command_filter.h"
#include "formats/outputs/output_plan.h"
#include "formats/outputs/output_queue.h"

namespace faro {

// A sink for the plan's format. `output` is empty for the main one.
std::unique_ptr<Sink> OpenSink(const OutputPlan& plan, std::string_view output, ByteSink& out,
                               bool opens_file, const std::string& scratch_folder, uint64_t memory);

// It takes lines, or for a table what a Sink does. Everything here throws Error.
class PartFiles {
 public:
  struct Setup {
    const OutputPlan& plan;
    std::optional<raw::Host> host;  // For a plan with a command.
    fs::path folder;                // It is made when there is a file for it.
    std::string scratch_folder;
    std::string name;  // Of each file, without its suffix.
    bool is_first_task;
    bool has_main_output;
    fs::path main_folder;  // Within `folder`.
    uint64_t memory;
  };

  struct Totals {
    uint64_t bytes = 0;  // As they are stored.
    uint64_t files = 0;
    uint64_t named_files = 0;    // Among those.
    bool main_is_empty = false;  // But for its headings.
  };

  explicit PartFiles(Setup setup);

  // `output` is empty for the main one.
  void Write(std::string_view output, std::string_view bytes, uint64_t rows);

  // `sync` flushes the main output. The commit flushes the others, which may be many, at once.
  Totals Finish(bool sync);

 private:
  struct Part {
    Part(const Setup& setup, const fs::path& path, std::string_view output);
    uint64_t Finish(bool sync);

    OutputStream stream;
    std::unique_ptr<CommandFilter> filter;  // Null if there is no command.
    std::unique_ptr<Sink> sink;
  };

  fs::path PathIn(const fs::path& subfolder) const;

  Setup setup_;
  std::optional<Part> main_;
  uint64_t main_rows_ = 0;
  bool main_is_empty_ = true;
  OutputQueue named_;
};

}  // namespace faro
