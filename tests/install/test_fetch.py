"""Builds flitsim inside another project, from a git URL, with CMake's FetchContent."""

import os
import re
import shutil
import unittest

from support import BUILD_DIR, CMAKE, HERE, ROOT, TRACE, MainJob, ScratchTest, output_of


def publish(repository):
    """Commits the tree as it is now to a new repository, whether or not it is in one."""
    def git(*arguments):
        output_of("git", "-c", "user.name=test", "-c", "user.email=", *arguments, cwd=ROOT,
                  GIT_DIR=repository, GIT_WORK_TREE=ROOT, GIT_CONFIG_GLOBAL=os.devnull)

    git("init", "--initial-branch=main")
    if BUILD_DIR.resolve().is_relative_to(ROOT):
        (repository / "info").mkdir(exist_ok=True)
        (repository / "info/exclude").write_text(f"/{BUILD_DIR.resolve().relative_to(ROOT)}/\n")
    git("add", "--all")
    git("commit", "--message=The tree under test")


@unittest.skipUnless(shutil.which("git") or "CI" in os.environ, "git is not installed")
class Fetched(MainJob, ScratchTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        repository = cls.scratch / "flitsim.git"
        cls.build = cls.scratch / "build"
        cls.source = cls.build / "_deps/flitsim-src"
        cls.command = cls.build / "_deps/flitsim-build/flitsim"
        cls.python_path = cls.command.with_name("python")
        cls.trace = cls.source / TRACE
        publish(repository)
        output_of(CMAKE, "-S", HERE / "parent", "-B", cls.build, f"-DURL={repository.as_uri()}",
                  "-DCMAKE_RULE_MESSAGES=OFF")
        output_of(CMAKE, "--build", cls.build, "--parallel", str(len(os.sched_getaffinity(0))))

    def c_program(self):
        return self.build / "product"

    def test_the_parent_keeps_its_settings(self):
        cache = (self.build / "CMakeCache.txt").read_text()
        self.assertIn("\nCMAKE_BUILD_TYPE:STRING=\n", cache)
        self.assertEqual(re.findall(r"^(?:CPACK|CMAKE_INSTALL_\w+DIR|BUILD_)\w*", cache, re.M), [])
        self.assertEqual((self.build / "flags.txt").read_text(), str(self.source / "include"))

    def test_the_parent_has_only_its_own_tests_and_installs_only_its_own_files(self):
        self.assertIn(" 0 tests failed out of 1\n",
                      output_of(CMAKE.with_name("ctest"), "--test-dir", self.build))
        prefix = self.scratch / "prefix"
        output_of(CMAKE, "--install", self.build, "--prefix", prefix)
        self.assertEqual([path.name for path in sorted(prefix.rglob("*"))], ["bin", "product"])

    def test_nothing_is_made_that_only_an_installation_needs(self):
        for name in "flitsim.1", "flitsim.lua", "CPackConfig.cmake", "compile_commands.json":
            self.assertEqual(list(self.build.rglob(name)), [])
        self.assertEqual(output_of("git", "status", "--porcelain", cwd=self.source), "")
