import math
import subprocess
from pathlib import Path

import msgpack

from tests.support.tools import program
from tests.support.wire import tick, with_world

ROOT = Path(__file__).parents[1]
PRECOMPILED = "algorithm", "array", "bitset", "cmath", "map", "memory", "optional", "stdexcept", "string", "vector"


def test_the_core_allocates_nothing_in_a_tick(tmp_path):
    core, binary = ROOT / "server" / "core", tmp_path / "count"
    sources = [path for path in core.glob("*.cpp") if not path.name.endswith("binding.cpp")]
    counter = ROOT / "tests" / "core" / "count_allocations.cpp"
    compiler, common = [program("c++"), "-std=c++17"], tmp_path / "common.hpp"
    common.write_text("".join(f"#include <{name}>\n" for name in PRECOMPILED))
    subprocess.run([*compiler, "-x", "c++-header", common, "-o", f"{common}.gch"], check=True)
    subprocess.run([*compiler, "-include", common, f"-I{core}", counter, *sources, "-o", binary], check=True)
    paths = [tmp_path / str(number) for number in range(100)]
    for number, path in enumerate(paths):
        ids = [6, 5, 3, 1] if number % 11 == 10 else range(7)
        yaws = [math.nan if number % 13 == 12 and bot == 3 else 0 for bot in ids]
        after_a_pause = number + 500 * (number > 50)
        message = tick(after_a_pause, ids, yaw=yaws, applied_tick=max(after_a_pause - 3, -1))
        path.write_bytes(msgpack.packb(with_world(message) if number < 2 or number % 40 > 15 else message))
    in_ticks, _, in_all = subprocess.check_output([binary, *paths], text=True).split()
    assert int(in_ticks) == 0 < int(in_all)
