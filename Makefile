PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
# For example CTEST_FLAGS='-R late_commit'.
CTEST_FLAGS ?=

CONFIGURE = cmake -G Ninja -DCMAKE_UNITY_BUILD=ON --log-level=WARNING $(CMAKE_FLAGS)
BUILD = cmake --build $(1) --parallel $(JOBS)
# Tests mostly wait, so more of them run at once than there are cores.
CTEST = scripts/server run ctest --test-dir build --parallel $$(($(JOBS) * 2)) \
	--output-on-failure --no-tests=error $(CTEST_FLAGS)
SANITIZE = -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS

# Lets one build folder reuse what another has compiled.
export CCACHE_BASEDIR = $(CURDIR)

.NOTPARALLEL:
.PHONY: all demo test-programs test test-sanitizers test-matrix soak fuzz bench lint docs install package clean
.PHONY: interop interop-quick

all:
	@scripts/install-packages build
	$(CONFIGURE) -B build -DBUILD_TESTING=OFF
	$(call BUILD,build)

demo: all
	@scripts/install-packages server
	@PATH="$(CURDIR)/build/bin:$$PATH" scripts/demo

test-programs:
	@scripts/install-packages build server test
	$(CONFIGURE) -B build -DBUILD_TESTING=ON
	$(call BUILD,build)

test: test-programs
	$(CTEST)

# A sanitizer's own memory would count against the limits that the Memory tests check. The others
# move many rows, which takes minutes here, through code that the remaining tests reach too.
HEAVY_TESTS = Memory|Size|Limits|Signalled|CutRead|FullDisk|long_key_lists|resume.primary_keys|idle_run|in_a_large_table
# Instrumented code also draws false warnings from GCC.
test-sanitizers: test-programs
	$(CONFIGURE) -B build-sanitize -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Sanitize \
		-DCMAKE_CXX_FLAGS='$(SANITIZE)' -DWARNINGS_AS_ERRORS=OFF
	$(call BUILD,build-sanitize)
	TEST_PROGRAMS="$(CURDIR)/build-sanitize/bin" $(CTEST) --exclude-regex '$(HEAVY_TESTS)' \
		--label-exclude unit

# conda-forge's client library needs the newer libstdc++ beside it, which only the loader finds.
test-matrix: test-programs
	@scripts/install-mysql 8.4 >/dev/null
	$(CONFIGURE) -B build-oracle -DBUILD_TESTING=OFF \
		-DMYSQL_CLIENT_PREFIX="$$(scripts/install-mysql 9)" \
		-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined
	$(call BUILD,build-oracle)
	MYSQL_SERVER_PREFIX="$$(scripts/install-mysql 8.4)" $(CTEST) --label-exclude 'unit|target'
	MYSQL_SERVER_PREFIX="$$(scripts/install-mysql 9)" TEST_PROGRAMS="$(CURDIR)/build-oracle/bin" \
		$(CTEST) --label-exclude 'unit|target'

# See docs/testing.md for the other SOAK_ variables.
soak: test-programs
	SOAK_COMMITS=$${SOAK_COMMITS:-100000} SOAK_KILLS=$${SOAK_KILLS:-1000} \
		SOAK_SECONDS=$${SOAK_SECONDS:-1800} build/tests/bin/soak_tests --gtest_filter="Soak.*/$${SOAK_METHOD:-*}"

# For example PYTEST_FLAGS='-k meltano'.
PYTEST = "$$(python3 tests/interop/environments.py pytest)/pytest" tests/interop $(PYTEST_FLAGS)

interop: all
	@scripts/install-packages server interop postgres
	$(PYTEST)

interop-quick: all
	@scripts/install-packages server interop
	$(PYTEST) -m 'not slow'

# Rewrites the figures in docs/performance.md. BENCH_FLAGS=--help lists the options.
bench:
	@scripts/install-packages build server test bench
	$(CONFIGURE) -B build -DBUILD_TESTING=ON
	$(call BUILD,build) --target tap-mysql target-sqlite bench-limit
	python3 tests/bench/run.py $(BENCH_FLAGS)

fuzz: test-programs
	@scripts/install-packages fuzz
	CC=clang-22 CXX=clang++-22 $(CONFIGURE) -B build-fuzz -DCMAKE_BUILD_TYPE=Fuzz \
		-DCMAKE_CXX_FLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link \
		--gcc-install-dir=$$(dirname "$$(g++ -print-libgcc-file-name)")"
	$(call BUILD,build-fuzz) --target fuzz_events
	scripts/fuzz build build-fuzz

lint:
	@scripts/install-packages build server test lint
	$(CONFIGURE) -B build -DBUILD_TESTING=ON
	scripts/lint

docs: all
	scripts/settings-page build/bin >docs/settings.md
	cd docs/examples/meltano && PATH="$(CURDIR)/build/bin:$$PATH" ./define-plugins

install: all
	DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(PREFIX)"

package: all
	@scripts/install-packages package
	cd build && rm -f ./*.deb && cpack

clean:
	rm -rf build build-sanitize build-oracle build-fuzz
