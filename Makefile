PYTHON ?= python3
ARGS ?=
CORE := $(wildcard server/core/*.cpp)
CPP := $(CORE) $(wildcard server/core/*.hpp tests/core/*.?pp clients/c/src/*.?pp clients/openarena/src/*.?pp)
C := clients/c/example.c tests/clients/drivers/c/scenes.c
UNREAL := clients/unreal/Sparring/Source/Sparring
STAND_INS := tests/clients/drivers/unreal
TIDY := .venv-dev/bin/clang-tidy --quiet --config-file=server/core/.clang-tidy
# Left out: what the engine's own macros, implicit conversions and unity builds go against.
TIDY_UNREAL := $(TIDY) --header-filter='drivers/unreal/|unreal/Sparring/' \
	--checks=-bugprone-macro-parentheses,-bugprone-suspicious-include,-misc-explicit-constructor
BUILD := pyproject.toml server/core/CMakeLists.txt $(wildcard server/core/*.?pp clients/openarena/src/*.?pp)
HEADERS = $(shell .venv-dev/bin/python -c \
	'import nanobind, sysconfig; print("-isystem", nanobind.include_dir(), "-isystem", sysconfig.get_path("include"))')
# More workers than two cores, since tests often wait for a server or a timer.
PARALLEL := --numprocesses 3 --dist loadfile
NEEDS_COMPILER = @command -v $(firstword $(CXX)) >/dev/null || command -v c++ >/dev/null \
	|| { echo "Sparring needs a C++17 compiler: install g++ (Linux) or Xcode's command line tools (macOS)." >&2; exit 1; }

.PHONY: run test test-slow test-asyncio lint sanitize fuzz

run: .venv/installed
	.venv/bin/sparring demo $(ARGS)

test: .venv-dev/installed
	.venv-dev/bin/pytest $(PARALLEL) -m "not slow" $(ARGS)

test-slow: .venv-dev/installed
	.venv-dev/bin/pytest $(PARALLEL) -m slow $(ARGS)

# The quick serving tests again on asyncio's own event loop, which is all that Windows has. It has no say in how bots play.
OF_PLAY := $(patsubst %,tests/serving/test_%.py,aiming controls strokes styles)
test-asyncio: .venv-dev/installed
	PYTHONPATH=$(CURDIR)/tests/support/no_uvloop $(MAKE) test ARGS="tests/serving $(addprefix --ignore=,$(OF_PLAY)) $(ARGS)"

# C's bit flags are macros, since an enum of C99 is signed.
lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	.venv-dev/bin/lint-imports
	.venv-dev/bin/clang-format --dry-run --Werror --style=file:server/core/.clang-format $(CPP) $(C) clients/c/include/sparring.h \
		$(shell find $(UNREAL) $(STAND_INS) -name '*.h' -o -name '*.cpp')
	printf '%s\n' $(filter %.cpp,$(CPP)) | xargs -P 4 -I {} \
		$(TIDY) {} -- -std=c++17 -Iserver/core -Iclients/c/include -Iclients/cpp/include -DMODULE_FILE='""' $(HEADERS)
	$(TIDY) --checks=-modernize-macro-to-enum --header-filter=clients/c/include/ $(C) -- -std=c99 -Iclients/c/include
	printf '%s\n' $(STAND_INS)/UnifiedSource.cpp $(STAND_INS)/engine/WebSocketsModule.cpp | xargs -P 2 -I {} \
		$(TIDY_UNREAL) {} -- -std=c++20 -fno-exceptions -fno-rtti -Wshadow -Wundef -Werror \
		$(addprefix -I,$(UNREAL)/Public $(UNREAL)/Private $(STAND_INS)/engine $(STAND_INS)/generated) \
		$(addprefix -Iclients/,cpp/include cpp/unreal c/src)

# Python itself is not built with the sanitizers, so their run-time library is loaded ahead of it.
sanitize: .venv-sanitize/installed
	LD_PRELOAD="$$(g++ -print-file-name=libasan.so) $$(g++ -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc .venv-sanitize/bin/pytest --capture=sys -p no:cacheprovider \
		$(PARALLEL) tests/core tests/protocol tests/release/test_actions.py tests/release/test_features.py \
		tests/serving/test_contract.py tests/serving/test_match_machine.py tests/serving/test_scheduling.py $(ARGS)

fuzz: .venv-dev/installed
	mkdir -p build/fuzz/corpus
	.venv-dev/bin/python -m tests.core.fuzz_seeds build/fuzz/corpus
	clang++ -std=c++17 -O1 -g -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-Iserver/core tests/core/fuzz_ticks.cpp $(filter-out %binding.cpp,$(CORE)) -o build/fuzz/fuzz_ticks
	cd build/fuzz && ./fuzz_ticks corpus -max_total_time=600 -max_len=4096 $(ARGS)

.venv/installed: $(BUILD)
	$(NEEDS_COMPILER)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv-dev/installed: $(BUILD)
	$(NEEDS_COMPILER)
	$(PYTHON) -m venv .venv-dev
	.venv-dev/bin/pip install --quiet --editable '.[dev]'
	touch $@

.venv-sanitize/installed: $(BUILD)
	$(PYTHON) -m venv .venv-sanitize
	.venv-sanitize/bin/pip install --quiet hypothesis pytest pytest-timeout pytest-xdist
	CXX=g++ SKBUILD_CMAKE_DEFINE=SPARRING_SANITIZE=ON SKBUILD_CMAKE_BUILD_TYPE=Debug \
		.venv-sanitize/bin/pip install --quiet --editable .
	touch $@
