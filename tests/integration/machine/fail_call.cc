// Preloaded into every process of a job, it counts their calls of one kind and fails one of them.
//
//   FAIL_KIND      new, mmap, open, write, mkdir, rename, exchange, fsync or spawn
//   FAIL_COUNTER   a file of 8 bytes, which holds the count
//   FAIL_AT        the call that fails, from 1
//   FAIL_ERRNO     its error, by default EIO or ENOMEM
//   FAIL_SECONDS   instead of failing, the call takes this long
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

// The headers that name these would also declare the functions below.
constexpr long kHere = -100;
constexpr long kForReadAndWrite = 2;
constexpr long kReadableAndWritable = 3;
constexpr long kShared = 1;

// NOLINTBEGIN(concurrency-mt-unsafe): nothing changes the environment.
long Setting(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

std::atomic<int64_t>* MapCounter() {
  const long file = ::syscall(SYS_openat, kHere, std::getenv("FAIL_COUNTER"), kForReadAndWrite);
  const long address =
      ::syscall(SYS_mmap, 0L, sizeof(int64_t), kReadableAndWritable, kShared, file, 0L);
  ::syscall(SYS_close, file);
  return reinterpret_cast<std::atomic<int64_t>*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// A static with an initialiser has a lock, which a child that was forked meanwhile would wait on
// for ever. Here two threads may both call `make`.
template <class Value>
Value Cached(std::atomic<Value>& cache, auto make) {
  if (cache.load() == nullptr) cache = make();
  return cache;
}

bool Fails(const char* kind, int error = EIO) {
  const char* wanted = std::getenv("FAIL_KIND");
  if (wanted == nullptr || std::strcmp(wanted, kind) != 0) return false;
  static constinit std::atomic<std::atomic<int64_t>*> counter = nullptr;
  if (++*Cached(counter, MapCounter) != Setting("FAIL_AT")) return false;
  if (const long seconds = Setting("FAIL_SECONDS"))
    return ::sleep(static_cast<unsigned>(seconds)) != 0;
  errno = Setting("FAIL_ERRNO") != 0 ? static_cast<int>(Setting("FAIL_ERRNO")) : error;
  return true;
}
// NOLINTEND(concurrency-mt-unsafe)

using Word = intptr_t;
using Call = Word (*)(Word, Word, Word, Word, Word, Word);

}  // namespace

// Each of these takes at most six integers or pointers, which are passed on as they came.
#define MAY_FAIL(name, condition, failure)                                               \
  extern "C" Word Instead_##name(Word, Word, Word, Word, Word, Word) __asm__(#name);     \
  Word Instead_##name(Word a, Word b, Word c, Word d, Word e, Word f) {                  \
    static constinit std::atomic<Call> found = nullptr;                                  \
    const Call real =                                                                    \
        Cached(found, [] { return reinterpret_cast<Call>(::dlsym(RTLD_NEXT, #name)); }); \
    return (condition) ? (failure) : real(a, b, c, d, e, f);                             \
  }

MAY_FAIL(mmap, Fails("mmap", ENOMEM), -1)
MAY_FAIL(open, Fails("open"), -1)
MAY_FAIL(openat, Fails("open"), -1)
MAY_FAIL(write, static_cast<int>(a) > STDERR_FILENO && c > 8 && Fails("write"),
         -1)  // Not an eventfd's.
MAY_FAIL(pwrite, Fails("write"), -1)
MAY_FAIL(mkdir, Fails("mkdir"), -1)
MAY_FAIL(rename, Fails("rename"), -1)
MAY_FAIL(renameat2, Fails("rename") || Fails("exchange"), -1)
MAY_FAIL(fsync, Fails("fsync"), -1)
MAY_FAIL(fdatasync, Fails("fsync"), -1)
MAY_FAIL(fork, Fails("spawn", EAGAIN), -1)
MAY_FAIL(posix_spawn, Fails("spawn"), EAGAIN)
MAY_FAIL(pthread_create, Fails("spawn"), EAGAIN)

// NOLINTBEGIN(cppcoreguidelines-no-malloc)
void* operator new(size_t size) {
  void* memory = Fails("new") ? nullptr : std::malloc(size + static_cast<size_t>(size == 0));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(cppcoreguidelines-no-malloc)
