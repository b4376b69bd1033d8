#include "master/storage/input_listing.h"

#include <fmt/format.h>

#include "common/text/text.h"
#include "formats/objects/object_store.h"
#include "formats/storage/input_stream.h"
#include "master/storage/file_system.h"

namespace faro {

bool IsHidden(const fs::path& path) {
  // A pattern that ends in a slash gives paths that do.
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename();
  return name.starts_with('_') || name.starts_with('.');
}

Error InnerFolderError(const std::string& folder) {
  return FatalError(fmt::format("the input folder holds the folder {}", folder),
                    "add --recursive to read it too, or name the files with a pattern");
}

void InputListing::Add(proto::InputFile file) {
  ExpectRoomFor(1);
  file.set_label(label_);
  files_.Add(std::move(file));
}

void InputListing::ExpectRoomFor(size_t more) const {
  if (static_cast<size_t>(files_.size()) + more > most_files_) {
    throw FatalError(fmt::format("the input is over the limit of {}", Plural(most_files_, "file")),
                     "concatenate small files, or run the job on a part of them");
  }
}

void InputListing::AddArgument(const std::string& argument, std::string label) {
  label_ = std::move(label);
  FileSystem::Of(argument, "input").List(argument, *this);
}

uint64_t TotalSize(const InputFiles& files) {
  uint64_t total = 0;
  for (const proto::InputFile& file : files) total += file.size();
  return total;
}

void ExpectAllUnchanged(const InputFiles& files) {
  std::vector<std::string> urls;
  std::vector<std::string_view> etags;
  for (const proto::InputFile& file : files) {
    if (file.etag().empty()) {
      ExpectUnchanged(file);
    } else {
      urls.push_back(file.path());
      etags.push_back(file.etag());
    }
  }
  for (size_t i = 0; const objects::Object& now : objects::FindAll(urls)) {
    if (now.etag != etags[i++]) throw ChangedInputError(now.url, !now.etag.empty());
  }
}

bool AreAllUnchanged(const InputFiles& files) try {
  ExpectAllUnchanged(files);
  return true;
} catch (const Error& error) {
  if (error.kind == Error::Kind::kTransient) throw;
  return false;
}

InputFiles ListInputs(const proto::JobSpec& spec, size_t most_files) {
  InputListing listing(spec, most_files);
  for (const std::string& argument : spec.inputs()) listing.AddArgument(argument, "");
  for (const proto::LabelledInput& input : spec.labelled_inputs())
    listing.AddArgument(input.path(), input.label());
  return listing.Take();
}

}  // namespace faro
