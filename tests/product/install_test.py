"""The installed tree, and plugins built against it with the system's compiler."""

import os
import re
import shutil
import unittest

from workspace import BUILD, CMAKE, LEAKLAB, SOURCE, TORCH, Workspace


class Installed(Workspace):
    def test_a_moved_tree(self):
        self.assertEqual(self.call(CMAKE, "--install", BUILD, "--prefix", "first").stderr, "")
        self.prefix = self.folder / "moved here"
        (self.folder / "first").rename(self.prefix)
        self.program = self.prefix / "bin/leaklab"
        for part in (self.run_quickstart, self.look_for_ties, self.complete, self.build_c_example):
            with self.subTest(part.__name__):
                part()
        if TORCH:
            with self.subTest("autograd"):
                self.train_on_libtorch()
        if (BUILD / "lib/leaklab/arrow.so").exists():
            with self.subTest("arrow"):
                self.read_parquet()
        with self.subTest("embed"):
            self.build_embedding_example()
        for kind in ("source", "mechanism", "estimator", "measure"):
            with self.subTest(kind):
                self.scaffold(kind)
        with self.subTest("notices"):
            self.read_notices()

    def read_notices(self):
        notices = self.prefix / "share/leaklab/notices"
        index = (notices / "README.md").read_text()
        rows = re.findall(r"^\| \[(.+?)\]\S* \| (.*?) \| .*? \| (.*)\|$", index, re.MULTILINE)
        self.assertNotIn("NOT FOUND", index)
        texts = {}
        for name, version, _ in rows:
            self.assertRegex(version, r"\d")
            files = [file for file in (notices / name).rglob("*") if file.is_file()]
            texts[name] = "".join(file.read_text(errors="replace") for file in files)
            self.assertRegex(texts[name], "(?i)copyright|licen[cs]e|permission is granted", name)
        for package, words in [
            ("boost", "Boost Software License"),
            ("cereal", "Redistribution and use"),
            ("eigen", "Mozilla Public"),
            ("fmt", "Victor Zverovich"),
            ("hwy", "Apache License"),
            ("nlohmann", "Niels Lohmann"),
            ("tomlplusplus", "Mark Gillard"),
            ("vega-lite", "University of Washington"),
            *([("quickjs", "Fabrice Bellard")] if os.environ.get("QUICKJS") == "1" else []),
        ]:
            self.assertIn(words, "".join(texts[name] for name in texts if package in name), package)
        covered = {file for _, _, files in rows for file in files.replace(",", " ").split()}
        bundled = {file.resolve().name for file in self.prefix.glob("lib/leaklab/runtime/*")}
        self.assertEqual(bundled - covered, set())

    def run_quickstart(self):
        spec = (self.prefix / "share/leaklab/experiments/quickstart.toml").read_text()
        flags = ["--set", "samples=2000", "--set", "repeats=1"]
        rows = self.results(self.write("quickstart.toml", spec), *flags, program=self.program)
        values = [float(row["value"]) for row in rows if row["metric"] == "leakage"]
        self.assertEqual(len(values), 4)
        for value in values:
            self.assertAlmostEqual(value, 0.5108, delta=5 * 0.025)

    def train_on_libtorch(self):
        spec = 'name = "torch"\nsamples = 2000\n[source]\nuse = "gaussian"\n'
        spec += '[estimator]\nuse = "mine"\nepochs = 10\nfused = false\n'
        rows = self.results(self.write("torch.toml", spec), program=self.program)
        value = next(float(row["value"]) for row in rows if row["metric"] == "leakage")
        self.assertAlmostEqual(value, 0.5108, delta=5 * 0.025)

    def read_parquet(self):
        table = SOURCE / "tests/framework/tables/files/indexed.parquet"
        done = self.call(self.program, "query", table, "--count", "--epsilon", "1000", "--json")
        self.assertRegex(done.stdout, r'"value": 3\b')
        self.assertNotIn("libarrow", self.call("ldd", self.program).stdout)

    def look_for_ties(self):
        """Nothing may lead back to the checkout or to the environment that it was built in."""
        for file in (self.prefix / "lib/cmake/leaklab").iterdir():
            self.assertNotIn(str(SOURCE), file.read_text())
        if os.environ["BUNDLES"] != "1":
            return
        modules = [
            self.prefix / "lib/leaklab/worker",
            *self.prefix.glob("lib/leaklab/plugins/*"),
            *self.prefix.glob("lib/leaklab/*.so"),
        ]
        listing = self.call("ldd", self.program, *modules).stdout
        libraries = set(re.findall(r"=> (.*?)(?: \(0x\w+\))?$", listing, re.MULTILINE))
        self.assertTrue(libraries)
        inside = (str(self.prefix), "/lib", "/usr/lib")
        self.assertEqual([path for path in libraries if not path.startswith(inside)], [])

    def complete(self):
        script = self.prefix / "share/bash-completion/completions/leaklab"
        ask = (
            'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _leaklab; echo ${COMPREPLY[*]}'
        )
        for typed, offered in [
            (["plu"], "plugins"),
            (["plugins", "ch"], "check"),
            (["run", "x.toml", "--dry"], "--dry-run"),
            (["mi", "--unit", ""], "nats bits"),
            (["run", "exp"], ""),
        ]:
            self.assertEqual(
                self.call("bash", "-c", ask, script, "leaklab", *typed).stdout, offered + "\n"
            )

    def build(self, source, build, *flags):
        self.call(CMAKE, "-S", source, "-B", build, *flags)
        self.call(CMAKE, "--build", build)

    def build_c_example(self):
        example = self.prefix / "share/leaklab/examples/c-plugin"
        self.build(example, "c", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call(self.program, "plugins", "check", "c/mechanism-dither.so")
        spec = 'name = "c"\nsamples = 20000\n[source]\nuse = "gaussian"\n'
        spec += '[mechanism]\nuse = "dither"\nstep = 0.5\n[measure]\nuse = "distortion"\n'
        rows = self.results(self.write("c.toml", spec), "--plugin-path", "c", program=self.program)
        # The error is triangular on (-step, step), and its square has a deviation of 0.2 step^2.
        squared = next(float(row["value"]) for row in rows if row["metric"] == "mean_squared")
        self.assertAlmostEqual(squared, 0.25 / 6, delta=5 * 0.2 * 0.25 / 20000**0.5)

    def build_embedding_example(self):
        example = self.prefix / "share/leaklab/examples/embed"
        self.assertLess(len((example / "embed.cpp").read_text().splitlines()), 40)
        self.build(example, "embed", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        done = self.call("embed/embed")
        self.assertEqual(done.stderr, "")
        # A fair bit that shifts N(0, 1) by 1 leaks 0.1114 nats, by quadrature. The log ratio has a
        # deviation of 0.42.
        leak = float(re.search(r"leak (\S+) nats", done.stdout)[1])
        self.assertAlmostEqual(leak, 0.1114, delta=5 * 0.42 / 5000**0.5)
        for part in (
            "gaussian sigma=3",
            "Released 5000 rows",
            "0.0200 nats: met",
            "first released",
        ):
            self.assertIn(part, done.stdout)

    def scaffold(self, kind):
        name = f"my_{kind}"
        self.call(self.program, "plugins", "new", kind, name)
        flags = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Werror"]
        self.build(name, f"{name}/build", *flags)
        self.assertIn(str(self.prefix), (self.folder / name / "build/CMakeCache.txt").read_text())
        ctest = [CMAKE.with_name("ctest"), "--test-dir", f"{name}/build", "--output-on-failure"]
        self.assertRegex(self.call(*ctest).stdout, r"100% tests passed.* out of 2")

        # Its test can fail.
        spec = self.folder / name / f"{name}.toml"
        spec.write_text(re.sub(r"(expect: \w+) ", r"\1 1", spec.read_text()))
        self.assertIn(", not 1", self.call(*ctest, "-R", "known", status=8).stdout)


class Notices(Workspace):
    def test_a_library_of_no_package_is_reported(self):
        library = self.write("lib/libstray.so.1", "")
        settings = [
            f"-Dlibraries={library}",
            f"-Dscratch={self.folder}",
            "-DCMAKE_INSTALL_PREFIX=tree",
        ]
        printed = self.call(CMAKE, *settings, "-P", SOURCE / "cmake/Notices.cmake")
        self.assertIn("libstray.so.1", printed.stderr)
        index = (self.folder / "tree/share/leaklab/notices/README.md").read_text()
        self.assertIn("NOT FOUND | libstray.so.1", index)


class Fetched(Workspace):
    def test_the_sdk_comes_from_git_with_no_dependency(self):
        if shutil.which("git", path=self.environment["PATH"]) is None:
            self.skipTest("git is not installed")
        # Only what the SDK may need, as it stands in the working tree.
        for folder in ("cmake", "framework/sdk"):
            shutil.copytree(SOURCE / folder, self.folder / "origin" / folder)
        shutil.copy(SOURCE / "CMakeLists.txt", self.folder / "origin")
        git = ["git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@invalid"]
        for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "The SDK"]):
            self.call(*git, *step)

        self.call(LEAKLAB, "plugins", "new", "measure", "fetched")
        lists = self.folder / "fetched/CMakeLists.txt"
        fetch = (
            "include(FetchContent)\n"
            f"FetchContent_Declare(leaklab GIT_REPOSITORY file://{self.folder}/origin GIT_TAG main)\n"
            "FetchContent_MakeAvailable(leaklab)"
        )
        text, count = re.subn(r"find_package\(.*", fetch, lists.read_text())
        self.assertEqual(count, 1)
        lists.write_text(text)
        self.call(CMAKE, "-S", "fetched", "-B", "build", "-DCMAKE_BUILD_TYPE=None")
        self.call(CMAKE, "--build", "build")
        self.call(LEAKLAB, "plugins", "check", "build/measure-fetched.so")


class BadRequests(Workspace):
    def test_nothing_is_written_or_lost(self):
        kept = self.write("taken/taken.cpp", "my work")
        for words, arguments in [
            ("KIND must be", ["filter", "x"]),
            ("NAME must be", ["source", "../x"]),
            ("NAME must be", ["source", "2x"]),
            ("exists already", ["source", "taken"]),
            ("cannot make", ["source", "x", "--out", "taken/taken.cpp/x"]),
            ("new KIND NAME", ["source"]),
        ]:
            self.assertIn(words, self.call(LEAKLAB, "plugins", "new", *arguments, status=2).stderr)
        self.assertEqual(sorted(self.folder.rglob("*")), [kept.parent, kept])
        self.assertEqual(kept.read_text(), "my work")


if __name__ == "__main__":
    unittest.main()
