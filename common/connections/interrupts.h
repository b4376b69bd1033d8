// Lets a command that has something to clear up choose when Ctrl-C takes effect.
#pragma once

#include <initializer_list>
#include <memory>

namespace faro {

// While this exists, the given signals are held back until they are taken. Once one has been
// taken, a second ends the process at once, in case the clearing up does not end.
class Interrupts {
 public:
  explicit Interrupts(std::initializer_list<int> signals);
  // If it took one, the process now ends by that signal, so that a shell's loop ends too.
  ~Interrupts();

  // From now on, one ends the process at once.
  void Release();

  // Waits until `fd` can be read, or a signal comes. Returns true if it took a signal.
  bool Await(int fd);

  // Takes a signal if one has come.
  bool Pending();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace faro
