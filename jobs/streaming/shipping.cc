#include "jobs/streaming/shipping.h"

#include <archive.h>
#include <archive_entry.h>
#include <faro/raw.h>
#include <faro/raw/host.h>
#include <fcntl.h>
#include <unistd.h>

#include <clocale>
#include <filesystem>

namespace faro::streaming {
namespace {

namespace fs = std::filesystem;

// libarchive gives names in the thread's locale, and drops those that it cannot express there.
class Utf8Names {
 public:
  Utf8Names() = default;
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() {
    ::uselocale(before_);
    if (utf8_ != nullptr) ::freelocale(utf8_);
  }

 private:
  locale_t utf8_ = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before_ = ::uselocale(utf8_);
};

// Nothing is written through a link, so one may lead anywhere, as a virtual environment's python
// does.
class Unpacker {
 public:
  Unpacker(std::string shown_as, fs::path root)
      : shown_as_(std::move(shown_as)), root_(std::move(root)) {}

  void Unpack(const fs::path& file) {
    constexpr size_t kBlockSize = 64 << 10;
    const Utf8Names names;
    archive_read_support_filter_all(reader_.get());
    archive_read_support_format_tar(reader_.get());
    archive_read_support_format_zip(reader_.get());
    Check(archive_read_open_filename(reader_.get(), file.c_str(), kBlockSize));
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;
         name_.clear()) {
      // A warning is about a name's encoding or an attribute that is not kept.
      if (status != ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) Check(status);
      name_ = archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "";
      try {
        Extract(entry);
      } catch (const std::system_error& error) {
        Fail(error.code().message(), "");
      }
    }
  }

 private:
  void Extract(archive_entry* entry) {
    const fs::path path = root_ / Inside(name_);
    if (archive_entry_filetype(entry) == AE_IFDIR) {
      if (fs::is_symlink(path)) Refuse("it would replace a link");
      fs::create_directories(path);
      return;
    }
    if (fs::is_directory(fs::symlink_status(path))) Refuse("it would replace a folder");
    fs::create_directories(path.parent_path());
    if (const char* twin = archive_entry_hardlink(entry)) {
      const fs::path original = root_ / Inside(twin);
      if (!fs::is_regular_file(fs::symlink_status(original))) {
        Refuse("it is a hard link to " + raw::Quote(twin) + ", which is not a file in there");
      }
      if (original == path) return;
      fs::remove(path);
      fs::create_hard_link(original, path);
      return;
    }
    fs::remove(path);
    if (const char* target = archive_entry_symlink(entry)) {
      fs::create_symlink(target, path);
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      WriteFile(path, (archive_entry_perm(entry) & 0777) | 0600);
    } else {
      Refuse("it is not a file, a folder or a link");
    }
  }

  // `name` as a path from the root that passes through no link.
  fs::path Inside(const fs::path& name) const {
    if (name.is_absolute()) Refuse("the path " + raw::Quote(name.native()) + " is absolute");
    fs::path inside;
    for (const fs::path& part : name) {
      if (part.empty() || part == ".") continue;
      if (part == "..") Refuse("the path " + raw::Quote(name.native()) + " holds \"..\"");
      if (fs::is_symlink(root_ / inside)) {
        Refuse("it passes through the link " + raw::Quote(inside.native()));
      }
      inside /= part;
    }
    return inside;
  }

  void WriteFile(const fs::path& path, mode_t mode) {
    const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0) throw std::system_error(errno, std::generic_category());
    const int status = archive_read_data_into_fd(reader_.get(), file);
    if (::close(file) != 0) throw std::system_error(errno, std::generic_category());
    Check(status);
  }

  void Check(int status) const {
    if (status == ARCHIVE_OK) return;
    const char* reason = archive_error_string(reader_.get());
    Fail(reason != nullptr ? reason : "it is damaged",
         "-archives takes whole tar, tar.gz, tgz, zip and jar files; ship others with -files");
  }

  [[noreturn]] void Refuse(const std::string& reason) const {
    Fail(reason,
         "pack it again from inside its folder, with files in place of links (tar -h does that)");
  }

  [[noreturn]] void Fail(const std::string& reason, const std::string& hint) const {
    const std::string entry = name_.empty() ? "" : raw::Quote(name_) + " from ";
    throw Error("cannot unpack " + entry + shown_as_ + ": " + reason, hint);
  }

  std::string shown_as_;
  fs::path root_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  std::string name_;  // Of the entry in progress.
};

void UnpackOnce(const Shipped& shipped, const fs::path& side_folder) {
  const fs::path folder = side_folder / shipped.name;
  if (fs::exists(folder)) return;
  std::string staging = side_folder / ".faro-unpacking-XXXXXX";
  if (::mkdtemp(staging.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  std::error_code ignored;
  try {
    Unpacker(shipped.original, staging).Unpack(side_folder / ArchiveName(shipped.name));
    std::error_code error;
    fs::rename(staging, folder, error);
    if (error && !fs::exists(folder)) throw std::system_error(error);  // Or another task was first.
  } catch (...) {
    fs::remove_all(staging, ignored);
    throw;
  }
  fs::remove_all(staging, ignored);
}

void LetRun(const fs::path& path) {
  const auto allow = [](const fs::path& file) {
    if (!fs::is_regular_file(fs::symlink_status(file))) return;
    fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  };
  allow(path);
  if (!fs::is_directory(fs::symlink_status(path))) return;
  for (const auto& entry : fs::recursive_directory_iterator(path)) allow(entry.path());
}

}  // namespace

void PrepareShipped(const Config& config, const std::string& side_folder) {
  for (const Shipped& shipped : config.shipped) {
    try {
      if (shipped.archive) {
        UnpackOnce(shipped, side_folder);
      } else {
        LetRun(fs::path(side_folder) / shipped.name);
      }
    } catch (const std::system_error& error) {
      throw Error("cannot prepare " + shipped.original + " in " + side_folder + ": " +
                  error.code().message());
    }
  }
}

WorkFolder::WorkFolder(const Config& config, const std::string& side_folder, std::string path)
    : path_(std::move(path)) {
  try {
    fs::remove_all(path_);  // What a crashed attempt left.
    fs::create_directories(path_);
    fs::create_directories(TemporaryFolder());
    for (const Shipped& shipped : config.shipped) {
      fs::create_symlink(fs::absolute(side_folder) / shipped.name, fs::path(path_) / shipped.name);
    }
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    throw Error("cannot make the working folder " + path_ + ": " + error.code().message());
  }
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;  // What remains goes with the job's scratch folder.
  for (const std::string& folder : {path_, TemporaryFolder()}) fs::remove_all(folder, ignored);
}

std::optional<std::string> WorkFolder::Leftover() const {
  std::optional<std::string> first;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path_, ignored)) {
    const std::string name = entry.path().filename();
    if (!entry.is_symlink(ignored) && name != "__pycache__" && (!first || name < *first))
      first = name;
  }
  return first;
}

}  // namespace faro::streaming
