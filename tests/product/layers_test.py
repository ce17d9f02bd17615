"""What each layer may include and do, tried with the very commands that build it."""

import json
import re
import shlex
import subprocess
import unittest

from workspace import BUILD, SOURCE

HEADERS = {
    "sdk": "leaklab/plugin.hpp",
    "numerics": "exact/grid.hpp",
    "api": "leaklab/session.hpp",
    "base": "digest/digest.hpp",
    "plugins": "loader/catalog.hpp",
    "io": "tables/read_table.hpp",
    "engine": "spec/spec.hpp",
    "analysis": "view/comparison.hpp",
    "privacy": "ledger/ledger.hpp",
    "session": "session/worker.hpp",
    "render": "leaklab/render.hpp",
    "cli": "shell/shell.hpp",
}
BASE = "sdk numerics api base"
ENGINE = f"{BASE} plugins io engine"
SEES = {
    "example-dither": "sdk",
    "estimator-ksg": "sdk numerics",
    "leaklab_numerics": "sdk numerics",
    "leaklab_api": "sdk api",
    "leaklab_base": BASE,
    "leaklab_plugins": f"{BASE} plugins",
    "leaklab_io": f"{BASE} io",
    "leaklab_engine": ENGINE,
    "leaklab_analysis": f"{ENGINE} analysis",
    "leaklab_privacy": f"{ENGINE} privacy",
    "leaklab_session": f"{ENGINE} analysis privacy session",
    "leaklab_render": "sdk api render",
    "leaklab": "sdk api render cli",
}
if (BUILD / "bin/python3").exists():
    SEES["_native"] = "sdk api render"


def sources(*folders):
    for folder in folders:
        yield from (SOURCE / folder).rglob("*.[ch]pp")


class Arrows(unittest.TestCase):
    def preprocess(self, target, text):
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        command = next(one["command"] for one in commands if f"/{target}.dir/" in one["command"])
        compiler, *flags = shlex.split(command)
        paths = [flag for flag in flags if flag.startswith("-I")]
        words = [compiler, *paths, "-E", "-P", "-x", "c++", "-"]
        return subprocess.run(words, input=text, text=True, capture_output=True, check=False)

    def test_a_layer_finds_the_headers_of_those_below_it_and_no_others(self):
        probe = "".join(f'#if __has_include("{h}")\n{n}\n#endif\n' for n, h in HEADERS.items())
        for target, layers in SEES.items():
            self.assertEqual(self.preprocess(target, probe).stdout.split(), layers.split(), target)

    def test_an_include_against_the_arrows_fails_to_compile(self):
        for header in ("store/store.hpp", "engine/store/store.hpp", "core/engine/store/store.hpp"):
            done = self.preprocess("leaklab", f'#include "{header}"\n')
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(header, done.stderr)

    def test_no_include_climbs_out_of_its_layer(self):
        for file in sources("framework", "plugins"):
            self.assertNotRegex(file.read_text(), r'#include ["<](/|.*\.\./)', file)


class Manners(unittest.TestCase):
    def test_it_neither_prints_nor_forks_nor_names_a_flag(self):
        # The first two are the worker's own process. The others write commands, for Slurm and for
        # the reader of a report.
        exempt = {"worker_main.cpp", "serve.cpp", "slurm.cpp", "release_command.cpp"}
        banned = (
            r"std::c(out|err|log)|\b(f?printf|puts|_?exit|signal|sigaction)\(|(?<!\w )(?<![.\w])fork\("
            r'|/proc/self/exe|"[^"\n]*(?<![\w-])--[a-z]+[^"\n]*"'
        )
        files = [
            *sources(
                "framework/api",
                "framework/core",
                "framework/render",
                "framework/numerics",
                "plugins",
            )
        ]
        self.assertGreater(len(files), 100)
        for file in files:
            if file.name not in exempt:
                self.assertIsNone(re.search(banned, file.read_text()), file)


if __name__ == "__main__":
    unittest.main()
