# Short commands over CMake. Each first installs the Debian packages that it lacks.
BUILD ?= build
VENV ?= .venv
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
ARGS ?=
CALSWEEP_INSTALL ?= yes

INSTALL := scripts/install-packages.sh
NVCC := $(or $(CUDACXX),$(shell command -v nvcc))
NO_CUDA := $(if $(NVCC),$(if $(findstring CALSWEEP_CUDA=OFF,$(CMAKE_FLAGS)),no-cuda),no-cuda)

.PHONY: program mpi all demo test lint oracles bundle package wheel bench clean configure
.NOTPARALLEL:

program: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target calsweep

mpi:
	@$(INSTALL) mpi
	$(MAKE) program
	cmake --build $(BUILD) --parallel $(JOBS) --target calsweep-mpi

all: configure
	cmake --build $(BUILD) --parallel $(JOBS)

demo: program
	$(BUILD)/calsweep analyze data/synthetic_study.h5 --by model --out results --force

test: all
	@if [ $(CALSWEEP_INSTALL) != no ] && [ -x build-arrow/bin/pip ]; then \
		build-arrow/bin/pip install --quiet --requirement tests/input/arrow/requirements.txt; fi
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(ARGS)

lint: configure $(VENV)/installed
	@$(INSTALL) lint
	scripts/lint.sh $(BUILD) $(VENV)

oracles: program $(VENV)/installed
	$(VENV)/bin/python bench/oracles.py --program $(BUILD)/calsweep

bundle: all
	@$(INSTALL) bundle
	scripts/make-bundle.sh $(BUILD)

package: override BUILD := build-package
package: override CMAKE_FLAGS += -DCALSWEEP_TESTS=OFF -DCMAKE_CUDA_ARCHITECTURES=all-major
package: all
	@$(INSTALL) package
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/packages

wheel:
	@$(INSTALL) build $(NO_CUDA) python package
	scripts/make-wheel.sh

bench: program $(VENV)/installed
	PYTHONPATH=bench $(VENV)/bin/python -m speed --program $(BUILD)/calsweep $(ARGS)

clean:
	cmake --build $(BUILD) --target clean

configure:
	@$(INSTALL) build $(NO_CUDA)
	@command -v ninja >/dev/null && export CMAKE_GENERATOR=Ninja; \
		cmake -S . -B $(BUILD) -DCALSWEEP_FETCH_ARROW=$(CALSWEEP_INSTALL) $(CMAKE_FLAGS)

$(VENV)/installed: scripts/requirements.txt
	@$(INSTALL) python
	@echo "Installing the Python packages of $< into $(VENV)"
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@
