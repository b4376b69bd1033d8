#include "formats/outputs/part_files.h"

#include "formats/outputs/output_name.h"
#include "formats/outputs/printing_sink.h"

namespace faro {
namespace {

class LineSink final : public Sink {
 public:
  explicit LineSink(ByteSink& out) : out_(out) {}
  void Put(std::string_view lines) override { out_.Write(lines); }

 private:
  ByteSink& out_;
};

}  // namespace

std::unique_ptr<Sink> OpenSink(const OutputPlan& plan, std::string_view output, ByteSink& out,
                               bool opens_file, const std::string& scratch_folder,
                               uint64_t memory) {
  const raw::OutputOptions& options = plan.options;
  if (options.format.empty()) return std::make_unique<LineSink>(out);
  TableStyle style{options.delimiter, options.quoting,     plan.escape_formulas, options.headings,
                   options.types,     options.compression, plan.one_file,        memory};
  for (const raw::NamedHeadings& named : options.named) {
    if (!output.empty() && named.output == DecodeOutputNames(output)[0]) {
      style.headings = named.headings;
      style.types.clear();
    }
  }
  const TableFormat& format = *FindTableFormat(options.format);
  std::unique_ptr<Sink> sink = format.write(out, style, opens_file, scratch_folder);
  return format.keeps_types ? std::move(sink) : PrintingTo(std::move(sink), style.types);
}

PartFiles::Part::Part(const Setup& setup, const fs::path& path, std::string_view output)
    : stream(path,
             setup.plan.compresses_stream ? setup.plan.options.compression : Compression::kNone),
      filter(setup.host && output.empty() && !setup.plan.options.command.empty()
                 ? StartFilter(setup.plan.options.command, setup.plan.command_folder, stream,
                               *setup.host)
                 : nullptr),
      sink(OpenSink(setup.plan, output, filter ? static_cast<ByteSink&>(*filter) : stream,
                    setup.is_first_task || !setup.plan.one_file, setup.scratch_folder,
                    setup.memory)) {}

uint64_t PartFiles::Part::Finish(bool sync) {
  sink->Finish();
  if (filter) filter->Finish();
  return stream.Finish(sync);
}

PartFiles::PartFiles(Setup setup) : setup_(std::move(setup)), named_(setup_.scratch_folder) {
  if (setup_.has_main_output) main_.emplace(setup_, PathIn(setup_.main_folder), "");
}

fs::path PartFiles::PathIn(const fs::path& subfolder) const {
  fs::path path = setup_.folder;
  MakeFolder(path, Disk::kOutput, 0777);
  for (const fs::path& name : subfolder) MakeFolder(path /= name, Disk::kOutput, 0777);
  return path / (setup_.name + setup_.plan.suffix);
}

void PartFiles::Write(std::string_view output, std::string_view bytes, uint64_t rows) {
  if (output.empty()) {
    main_->sink->Put(bytes);
    main_rows_ += rows;
    main_is_empty_ = false;
    return;
  }
  if (setup_.plan.one_file) {
    throw UsageError("the job writes named outputs, which need a folder", "leave out --one-file");
  }
  named_.Add(output, bytes);
}

PartFiles::Totals PartFiles::Finish(bool sync) {
  Totals totals{.main_is_empty = main_ && main_is_empty_};
  if (main_ && setup_.plan.options.lazy && !setup_.plan.one_file && main_rows_ == 0) {
    RemoveTree(PathIn(setup_.main_folder));
    totals.main_is_empty = true;
  } else if (main_) {
    totals.bytes = main_->Finish(sync && !setup_.plan.one_file);
    ++totals.files;
  }
  main_.reset();
  named_.Drain([&](std::string_view output, const auto& replay) {
    Part part(setup_, PathIn(OutputFolder(DecodeOutputNames(output))), output);
    replay([&](std::string_view bytes) { part.sink->Put(bytes); });
    totals.bytes += part.Finish(false);
    ++totals.files;
    ++totals.named_files;
  });
  return totals;
}

}  // namespace faro
