#include "common/files/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/utsname.h>

#include <cerrno>
#include <fstream>
#include <vector>

#include "common/errors/error.h"
#include "common/files/full_disk.h"

namespace faro {
namespace {

int full_device = -1;  // Open once FillDisk has been called.

constexpr const char* kSignatureLink = "host";

}  // namespace

std::string RemedyWhenFull(int error_number, Disk disk) {
  const auto [folder, flag] = disk == Disk::kScratch  ? std::pair("scratch", "--scratch DIR")
                              : disk == Disk::kOutput ? std::pair("output", "--output")
                                                      : std::pair("cluster", "--cluster DIR");
  if (error_number == EFBIG) {
    return fmt::format(
        "a file may be no larger: raise ulimit -f, or move the {} folder to another disk with {}",
        folder, flag);
  }
  return fmt::format("the {} folder's disk is full: free some space, or move it with {}", folder,
                     flag);
}

void FailOn(int error_number, std::string_view verb, const fs::path& path, Disk disk) {
  throw SystemError(error_number, fmt::format("cannot {} {}", verb, path.string()),
                    RemedyWhenFull(error_number, disk));
}

void FillDisk() {
  if (full_device < 0) full_device = ::open("/dev/full", O_WRONLY | O_CLOEXEC);
  if (full_device < 0) throw SystemError(errno, "cannot open /dev/full");
}

File::File(fs::path path, int flags, mode_t mode, Disk disk)
    : path_(std::move(path)), disk_(disk), fd_(::open(path_.c_str(), flags | O_CLOEXEC, mode)) {
  if (!fd_) FailOn(errno, (flags & O_CREAT) != 0 ? "create" : "open", path_, disk_);
}

File File::Open(const fs::path& path) { return {path, O_RDONLY, 0, Disk::kOutput}; }

File File::Create(const fs::path& path, Disk disk, mode_t mode) {
  return {path, O_RDWR | O_CREAT | O_EXCL, mode, disk};
}

File File::OpenToAppend(const fs::path& path, Disk disk) {
  return {path, O_WRONLY | O_CREAT | O_APPEND, 0600, disk};
}

size_t File::ReadAt(uint64_t offset, std::span<char> buffer) const {
  if (remote_) return remote_->ReadAt(offset, buffer);
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t got = TEMP_FAILURE_RETRY(::pread(
        fd_.Get(), buffer.data() + done, buffer.size() - done, static_cast<off_t>(offset + done)));
    if (got < 0) FailOn(errno, "read", path_, disk_);
    if (got == 0) break;
    done += static_cast<size_t>(got);
  }
  return done;
}

void File::Write(std::string_view bytes) {
  const int fd = full_device < 0 ? fd_.Get() : full_device;
  while (!bytes.empty()) {
    const ssize_t put = TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size()));
    if (put < 0) FailOn(errno, "write", path_, disk_);
    bytes.remove_prefix(static_cast<size_t>(put));
  }
}

void File::WriteAt(uint64_t offset, std::string_view bytes) {
  if (::lseek(fd_.Get(), static_cast<off_t>(offset), SEEK_SET) < 0) {
    FailOn(errno, "seek in", path_, disk_);
  }
  Write(bytes);
}

void File::Append(const File& other, const Checkpoint& checkpoint, uint64_t begin, uint64_t end) {
  constexpr size_t kChunkSize = size_t{32} << 20;
  // sendfile refuses a file that is open to append.
  ::fcntl(fd_.Get(), F_SETFL, 0);
  ::lseek(fd_.Get(), 0, SEEK_END);
  auto offset = static_cast<off_t>(begin);
  for (ssize_t sent = 1; sent != 0;) {
    checkpoint();
    sent =
        TEMP_FAILURE_RETRY(::sendfile(fd_.Get(), other.fd_.Get(), &offset,
                                      std::min(kChunkSize, end - static_cast<uint64_t>(offset))));
    if (sent < 0) FailOn(errno, "write to", path_, disk_);
  }
}

void File::Truncate(uint64_t size) {
  if (::ftruncate(fd_.Get(), static_cast<off_t>(size)) != 0) FailOn(errno, "cut", path_, disk_);
}

void File::Sync() {
  if (::fsync(fd_.Get()) != 0) FailOn(errno, "flush", path_, disk_);
}

struct stat File::Stat() const {
  struct stat status{};
  if (::fstat(fd_.Get(), &status) != 0) FailOn(errno, "examine", path_, disk_);
  return status;
}

uint64_t File::Size() const {
  return remote_ ? remote_->Size() : static_cast<uint64_t>(Stat().st_size);
}

std::string File::Version() const {
  if (remote_) return remote_->Version();
  const struct stat status = Stat();
  return fmt::format("{} {} {} {}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                     status.st_size);
}

std::string ReadFile(const fs::path& path) {
  const File file = File::Open(path);
  std::string bytes;
  // The size is only a first guess: files under /proc report none.
  for (size_t wanted = static_cast<size_t>(file.Stat().st_size) + 4096;; wanted *= 2) {
    const size_t had = bytes.size();
    bytes.resize(wanted);
    bytes.resize(had + file.ReadAt(had, std::span(bytes).subspan(had)));
    if (bytes.size() < wanted) return bytes;
  }
}

void ReplaceFile(const fs::path& path, std::string_view bytes, Disk disk, bool sync) {
  const fs::path draft = fmt::format("{}.{}.new", path.string(), ::getpid());
  RemoveTree(draft);
  try {
    File file = File::Create(draft, disk, 0600);
    file.Write(bytes);
    if (sync) file.Sync();
    if (::rename(draft.c_str(), path.c_str()) != 0) FailOn(errno, "replace", path, disk);
  } catch (const Error&) {
    RemoveTree(draft);
    throw;
  }
  if (sync) SyncPath(path.parent_path());
}

bool MakeFolder(const fs::path& path, Disk disk, mode_t mode) {
  if (::mkdir(path.c_str(), mode) == 0) return true;
  if (errno != EEXIST) FailOn(errno, "create the folder", path, disk);
  return false;
}

void SyncPath(const fs::path& path) { File::Open(path).Sync(); }

void SyncFileSystem(const fs::path& path) {
  if (::syncfs(File::Open(path).Descriptor()) != 0) FailOn(errno, "flush", path, Disk::kOutput);
}

uint64_t CountFiles(const fs::path& folder) {
  uint64_t files = 0;
  std::error_code error;
  for (const auto& entry : fs::recursive_directory_iterator(folder, error))
    files += entry.is_directory() ? 0U : 1U;
  return files;
}

void RemoveTree(const fs::path& path) noexcept {
  // A process that is being ended may still add or remove an entry under our feet.
  for (int tries = 0; tries < 5; ++tries) {
    try {
      fs::remove_all(path);
      return;
    } catch (const std::exception&) {
      continue;
    }
  }
}

std::optional<struct stat> StatEntry(const fs::path& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) == 0) return status;
  if (errno != ENOENT) FailOn(errno, "examine", path, Disk::kOutput);
  return std::nullopt;
}

Fd TryLockFolder(const fs::path& path) {
  Fd folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat locked{};
  struct stat named{};
  // The last holder may have removed the folder between our open and our lock.
  const bool ours = folder && ::flock(folder.Get(), LOCK_EX | LOCK_NB) == 0 &&
                    ::fstat(folder.Get(), &locked) == 0 && ::lstat(path.c_str(), &named) == 0 &&
                    locked.st_ino == named.st_ino;
  return ours ? std::move(folder) : Fd();
}

// Containers have names of their own, and share their machine's locks. A machine keeps its name
// when it starts again.
std::string HostSignature() {
  utsname host{};
  ::uname(&host);
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  return fmt::format("{} {}", boot, host.nodename);
}

std::optional<std::string> OtherHostIn(std::string_view signature) {
  const auto split = [](std::string_view text) {
    const size_t space = std::min(text.find(' '), text.size());
    return std::pair(text.substr(0, space), text.substr(std::min(space + 1, text.size())));
  };
  const std::string own = HostSignature();
  const auto [boot, name] = split(signature);
  if (signature.empty() || boot == split(own).first || name == split(own).second)
    return std::nullopt;
  return std::string(name);
}

void SignFolder(const fs::path& folder, Disk disk) {
  const fs::path link = folder / kSignatureLink;
  // A file system with no links is a local one.
  if (::symlink(HostSignature().c_str(), link.c_str()) != 0 && errno != EEXIST && errno != EPERM)
    FailOn(errno, "write to", folder, disk);
}

std::optional<std::string> OtherSigner(const fs::path& folder) {
  std::error_code error;
  return OtherHostIn(fs::read_symlink(folder / kSignatureLink, error).native());
}

std::string ShortPath(const fs::path& path, const fs::path& base) {
  const fs::path relative = path.lexically_relative(base);
  return relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

}  // namespace faro
