# The project's commands. Each installs what it lacks and builds first; see docs/testing.md.

# Options and filters for the harness: make bench ARGS="--peers nvcc ml/"
ARGS :=
HARNESS := python3 -m scripts.harness
FUZZ := python3 -m scripts.fuzz run -j2
TIDY := run-clang-tidy-22 -load build/lib/libWeftTidy.so -quiet -hide-progress
OLDEST_TRITON := .venv-triton-3.6
NEWEST_TRITON := .venv-triton-3.9

# conformance/ and benchmarks/ are kept as they came, and lit tests check lines and columns.
FORMATTED := git ls-files -z '*.h' '*.c' '*.cpp' '*.cu' '*.cuh' ':!conformance' ':!benchmarks' \
  ':!test/[A-Z]*.cu' ':!test/*/Inputs/*' | xargs -0

.PHONY: build demo test fuzz lint format check-triton check-triton-sample check-opencl \
  check-opencl-sample check-sass check-cross check-cross-sample cross-libraries bench package \
  debian-packages wheel check-python check-handover check-readers check-threads \
  check-docs check-triton-cpu sweep-block-sizes
.NOTPARALLEL:

build: debian-packages
	cmake --preset default --log-level=WARNING
	cmake --build build --target all cross

debian-packages:
	scripts/install-packages.sh

.venv/installed: scripts/requirements/dev.txt | debian-packages
	$(create-environment)

.venv-triton-%/installed: scripts/requirements/triton-%.txt | debian-packages
	$(create-environment)

.venv-python/installed: scripts/requirements/python.txt | debian-packages
	$(create-environment)

define create-environment
python3 -m venv --clear $(@D)
$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
touch $@
endef

# On a GPU, kernels run through Triton. WEFT_PYTHON names a Python that has it.
ifneq ($(wildcard /dev/nvidiactl),)
ifndef WEFT_PYTHON
export WEFT_PYTHON := $(CURDIR)/$(OLDEST_TRITON)/bin/python
demo test bench: $(OLDEST_TRITON)/installed
endif
endif

demo: build
	build/bin/weft compile examples/vector_add.cu --kernel vectorAdd --emit ttir
	build/bin/weftcc examples/vector_add.cu -o build/vector_add
	WEFT_LOG=1 build/vector_add

test: build .venv/installed
	ctest --test-dir build --output-on-failure --no-tests=error
	.venv/bin/pytest --quiet
	$(HARNESS) conformance --sample benchmarks/variants/ $(ARGS)
	$(HARNESS) conformance --config cpu-sanitize --sample / conformance/

# PoCL takes over a minute to build a kernel with hundreds of shuffles.
check-opencl: build
	$(HARNESS) conformance --config opencl,opencl-buffers,opencl-plain --timeout 600 $(ARGS)
	$(HARNESS) opencl $(ARGS)

# All of conformance/ runs one way, and samples the others.
check-opencl-sample: build
	$(HARNESS) conformance --config opencl --timeout 600 --sample benchmarks/ conformance/ benchmarks/naive/
	$(HARNESS) conformance --config opencl-buffers --timeout 600 --sample / conformance/ /runtime/ /libraries/
	$(HARNESS) conformance --config opencl-plain --timeout 600 --sample / conformance/
	$(HARNESS) opencl --sample / conformance/ benchmarks/naive/

# clang-tidy needs the headers that the build generates. The checker is built by a command of its
# own, so the compilation database does not list it.
lint: build .venv/installed
	$(FORMATTED) clang-format-22 --dry-run --Werror
	.venv/bin/ruff format --check
	.venv/bin/ruff check
	.venv/bin/mypy
	$(TIDY) -p build -source-filter '(?!.*/CMakeFiles/).*'
	clang-tidy-22 --quiet lib/Target/CPU/Check/Checker.cpp -- -std=c++20

format: .venv/installed
	$(FORMATTED) clang-format-22 -i
	.venv/bin/ruff format

check-triton: build $(OLDEST_TRITON)/installed $(NEWEST_TRITON)/installed
	$(HARNESS) triton --python $(NEWEST_TRITON)/bin/python \
	  --python $(OLDEST_TRITON)/bin/python $(ARGS)

# The newest Triton gets conformance/ and benchmarks/, less most variants. The rest is sampled.
check-triton-sample: build $(OLDEST_TRITON)/installed $(NEWEST_TRITON)/installed
	$(HARNESS) triton --python $(NEWEST_TRITON)/bin/python \
	  --sampled-python $(OLDEST_TRITON)/bin/python --sample benchmarks/variants/ \
	  conformance/ benchmarks/
	$(HARNESS) triton --sampled-python $(NEWEST_TRITON)/bin/python test/programs/

# The oldest Triton differs only in the IR that it makes, so it gets only the tests of that.
check-triton-cpu: build $(OLDEST_TRITON)/installed $(NEWEST_TRITON)/installed
	$(NEWEST_TRITON)/bin/python -B -m pytest --quiet test/TritonCpu
	$(OLDEST_TRITON)/bin/python -B -m pytest --quiet test/TritonCpu -k 'language or numpy'

sweep-block-sizes: build $(NEWEST_TRITON)/installed
	$(NEWEST_TRITON)/bin/python -B -m scripts.harness block-sizes $(ARGS)

# Fixed seeds, so that a failure is the change's own. PoCL is slow to build kernels.
fuzz: build
	$(FUZZ) --count 60 --batch 30 --config oracle-check,cpu,cpu-plain
	$(FUZZ) --first 100 --count 50 --batch 25 --config cpu-check,cpu-sanitize
	$(FUZZ) --first 200 --count 20 --batch 10 --config opencl

# Triton's wheel holds an nvdisasm from CUDA 12, the last that knows sm_70.
check-sass: build $(OLDEST_TRITON)/installed
	$(HARNESS) sass --nvdisasm $(OLDEST_TRITON)/lib/*/site-packages/triton/backends/nvidia/bin/nvdisasm \
	  $(or $(ARGS),--sample conformance/ --sample benchmarks/ conformance/ benchmarks/ /sass/)

# cuBLAS and cuRAND for programs that are built with --target.
cross-libraries: build
	cmake --build build --target cross-libraries

EMULATED := aarch64,riscv64-128,riscv64-256,riscv64-1024

check-cross: cross-libraries
	$(HARNESS) conformance --config x86_64,$(EMULATED) --timeout 600 $(ARGS)

check-cross-sample: build
	$(HARNESS) conformance --config $(EMULATED) --timeout 600 --sample / conformance/

# A fixed number of inputs from a fixed seed. For a longer search: ARGS="-runs=-1 -max_total_time=600"
check-readers: build
	cmake --build build --target weft-fuzz-readers
	for reader in $(notdir $(wildcard test/Readers/Inputs/*)); do \
	  mkdir -p build/readers/$$reader && \
	  ASAN_OPTIONS=allow_user_poisoning=0 build/bin/weft-fuzz-readers --reader=$$reader -seed=1 \
	    -runs=500 -timeout=20 -verbosity=0 -print_funcs=0 -artifact_prefix=build/readers/$$reader- $(ARGS) \
	    build/readers/$$reader test/Readers/Inputs/$$reader || exit; \
	done

# One test crashes on purpose, and expects the signal.
check-threads: debian-packages
	cmake --preset thread --log-level=WARNING
	cmake --build build/thread --target WeftRuntimeTests
	TSAN_OPTIONS=handle_segv=0 ctest --test-dir build/thread --exclude-regex '^lit$$' \
	  --output-on-failure --no-tests=error

bench: build
	$(HARNESS) bench $(ARGS)

# Writes build/weft.tar.xz, which runs from any folder and needs no LLVM.
package: build
	cmake --build build --target archive

check-docs: package .venv/installed
	.venv/bin/pytest --quiet -rs test/Docs $(ARGS)

# Only one program of triton-ascend's wheel is used, so its dependencies are left out.
build/triton-ascend/installed: scripts/requirements/triton-ascend.txt .venv/installed
	.venv/bin/pip install --quiet --disable-pip-version-check --no-deps --upgrade --target $(@D) \
	  --requirement $<
	touch $@

# Emitted Python under the interpreter, and the portable target. Triton 3.6's interpreter does not
# work with the NumPy that PyTorch's environment has, so the newest Triton goes before it.
PORTABLE := benchmarks/naive/ benchmarks/ml/ box_edges
check-handover: build .venv-python/installed $(NEWEST_TRITON)/installed build/triton-ascend/installed
	PYTHONPATH=$$(echo $(NEWEST_TRITON)/lib/*/site-packages) \
	  .venv-python/bin/python -m scripts.harness launchers $(or $(ARGS),$(PORTABLE) \
	  benchmarks/tuned/ benchmarks/irregular/ benchmarks/variants/ --sample benchmarks/variants/)
	$(HARNESS) conformance --config cpu-portable $(or $(ARGS),$(PORTABLE))
	$(HARNESS) ascend --adapter build/triton-ascend/triton/backends/ascend/triton-adapter-opt \
	  $(or $(ARGS),$(PORTABLE))

# Writes build/wheel/weft_cuda-*.whl, from the same build tree.
wheel: build .venv-python/installed
	rm -rf build/wheel
	.venv-python/bin/pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation \
	  --config-settings build-dir=build/python --wheel-dir build/wheel .

# The native module has a compilation database of its own, so it is linted here.
check-python: wheel
	.venv-python/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps \
	  build/wheel/*.whl
	.venv-python/bin/pytest --quiet --numprocesses=2 --dist=loadfile python/tests $(ARGS)
	$(TIDY) -p build/python python/native/
