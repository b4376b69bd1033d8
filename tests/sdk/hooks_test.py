"""Hooks that Faro would never call, as `faro run` reports them."""

import unittest

from workbench import WorkbenchTest

JOB = """#include <faro/job.h>
struct Mapper {
  void operator()(faro::Line line, auto& out) { out.Write(line.Text()); }
  HOOK
};
FARO_JOB("hooks") { return faro::Job<>().Map(Mapper()); }
"""


class HooksTest(WorkbenchTest):
    has_samples = True

    def run_with(self, hook, status):
        self.write("job.cc", JOB.replace("HOOK", hook))
        return self.faro(
            "run job.cc --cxxflags=-O0 --input pairs.txt --output -", status=status
        )

    def test_one_that_is_misspelt_or_cannot_be_called_does_not_compile(self):
        for hook, remedy in [
            ("void setup(auto& out) {}", "write void Setup(auto& out)"),
            ("void cleanup(faro::Output&) {}", "write void Cleanup(auto& out)"),
            ("void Setup(auto& out, int more) {}", "as void Setup(auto& out)"),
            ("private: void Cleanup(auto& out) {}", "make it public"),
        ]:
            with self.subTest(hook):
                self.assertIn(remedy, self.run_with(hook, status=1).stderr)

    def test_a_helper_may_have_such_a_name(self):
        hooks = """void setup(auto& out) { out.Write("first"); }
            void Setup(auto& out) { setup(out); }
            int cleanup(int number) { return number; }"""
        self.assertRegex(self.run_with(hooks, status=0).stdout, "^first\n")


if __name__ == "__main__":
    unittest.main()
