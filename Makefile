# The everyday tasks. They run in .venv, which is made on first use. With `VENV=` they use the
# environment of $(PYTHON) as it is, and install nothing.

PYTHON ?= python3
VENV ?= .venv

ifeq ($(VENV),)
  python := $(PYTHON)
  export PYTHONPATH := $(CURDIR)/python$(if $(PYTHONPATH),:$(PYTHONPATH))
else
  python := $(VENV)/bin/python
  export PATH := $(abspath $(VENV))/bin:$(PATH)
endif

# tests/workers.py makes the groups and orders them.
WORKERS ?= --numprocesses=logical --maxprocesses=8 --dist=loadgroup --no-loadscope-reorder

# $(call needs,EXTRA) is the prerequisite that installs one of pyproject.toml's extras.
needs = $(if $(VENV),$(VENV)/has-$(1))

.PHONY: all build test test-all check-generated lint tidy format bench gpu-test gpu-bench \
        gpu-test-port environment pytorch-file sanitize sanitize-address sanitize-thread clean
.NOTPARALLEL:
.PRECIOUS: $(VENV)/has-%

all: build
	$(python) docs/tour.py

build: $(call needs,base)
	$(python) -m opwright build

test: $(call needs,test) build
	$(python) -m pytest $(WORKERS) $(TESTS)

test-all: test tidy $(call needs,toolchains)
	$(python) -m pytest $(WORKERS) -m slow $(TESTS)
	$(MAKE) sanitize

check-generated: $(call needs,base)
	$(python) -m opwright generate --check

bench: $(call needs,test) $(call needs,bench) build
	$(python) -m compileall -q codegen python
	$(python) -m benchmarks $(TOPICS)

pytorch-file: $(call needs,test)
	$(python) -m tests.python.binding.pytorch_schema

# A GPU machine often has no network, so these two use the packages that it already has. LOGS is a
# folder in which each keeps all its output.
visit = PYTHONPATH=$(CURDIR)/python$(if $(PYTHONPATH),:$(PYTHONPATH)) $(PYTHON) -m tests.gpu \
        $(if $(LOGS),--logs "$(LOGS)")

gpu-test:
	$(visit) $(TESTS)

gpu-bench:
	$(visit) --bench

# SDIST is causal-conv1d 1.7.0, downloaded beforehand. Its tests need PyTorch with CUDA, and einops.
gpu-test-port:
	PYTHONPATH=$(CURDIR)/python $(PYTHON) -m tests.toolkit.aten.libraries $(SDIST)

# --- Lint -----------------------------------------------------------------------------------------

FILES = $(shell git ls-files --cached --others --exclude-standard \
                '*.h' '*.cuh' '*.cpp' '*.cu' ':!generated')

lint: $(call needs,test) $(call needs,lint)
	$(python) -m ruff check
	$(python) -m ruff format --check
	$(python) -m mypy
	@echo clang-format --dry-run --Werror && clang-format --dry-run --Werror $(FILES)
	@echo clang-tidy && $(python) .ci/tidy.py $(filter-out tests/% benchmarks/%,$(FILES))

# Also the tests' and benchmarks' C++, whose many small files take as long as the product's.
tidy: $(call needs,test) $(call needs,bench) $(call needs,lint)
	@echo clang-tidy && $(python) .ci/tidy.py $(FILES)

format: $(call needs,lint)
	$(python) -m ruff format
	@clang-format -i $(FILES)

# --- Sanitizers -----------------------------------------------------------------------------------

# The CUDA stand-in is linked from the ordinary build's objects.
sanitize: build sanitize-address sanitize-thread

sanitize-address: CHECKS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
sanitize-address: LIBRARY := libasan.so
sanitize-address: SELECT := not packaging and not slow
sanitize-thread: CHECKS := -fsanitize=thread
sanitize-thread: LIBRARY := libtsan.so
sanitize-thread: SELECT := threaded

# These test the generator, which is all Python.
NOT_COMPILED := tests/codegen tests/commands tests/schema

# CMake reads CXXFLAGS, so the projects that the tests build are instrumented too. The interpreter
# is not, and never frees all that it allocates; the tests measure leaks themselves.
sanitize-%: export CXXFLAGS = $(CHECKS) -g1 -fno-omit-frame-pointer
sanitize-%: export OPWRIGHT_CUDA := 0
sanitize-%: export ASAN_OPTIONS := detect_leaks=0:allocator_may_return_null=1
sanitize-%: export UBSAN_OPTIONS := print_stacktrace=1
sanitize-%: export TSAN_OPTIONS := halt_on_error=1:allocator_may_return_null=1:die_after_fork=0:ignore_noninstrumented_modules=1

# libstdc++ is preloaded because a sanitizer looks for the function that throws as it starts.
sanitize-address sanitize-thread: $(call needs,test)
	cmake -S . -B build-$@ -G Ninja -DCMAKE_BUILD_TYPE=Release \
	      -DPython_EXECUTABLE="$$($(python) -c 'import sys; print(sys.executable)')"
	cmake --build build-$@
	interpreter="$$($(python) -c 'import sys; print(sys.executable)')" && \
	LD_PRELOAD="$$($(CXX) -print-file-name=$(LIBRARY)) $$($(CXX) -print-file-name=libstdc++.so)" \
	PYTHONPATH="$(CURDIR)/build-$@/python" PYTHONMALLOC=malloc \
	"$$interpreter" -m pytest --capture=sys -m "$(SELECT)" $(NOT_COMPILED:%=--ignore=%) $(TESTS)

# --- The environment ------------------------------------------------------------------------------

environment: $(call needs,test) $(call needs,lint)

# The install is editable and leaves the compiling to `opwright build`.
$(VENV)/has-base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(python) -m pip install --quiet --editable ./generator-only numpy 'setuptools>=77'
	$(python) -m compileall -q codegen
	touch $@

$(VENV)/has-%: $(VENV)/has-base
	$(python) -m pip install --quiet --no-build-isolation --editable './generator-only[$*]'
	touch $@

clean:
	rm -rf build build-* python/opwright/_C.*
