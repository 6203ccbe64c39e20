# `make help` lists the targets.

PREFIX ?= /usr/local
COMMIT := $(shell git describe --always --dirty --exclude='*' 2>/dev/null)
LINT   := .tools/golangci-lint-2.15.0
GO     := scripts/with-hdf5 go
LINK   := -s -X main.commit=$(COMMIT)
PYTHON := scripts/with-conda python

.PHONY: build static wheel demo test-python bench-python test test-interop test-browser test-cluster test-library test-packages lint bench bench-pipeline bench-recovery bench-library screenshot docs install dist clean help

build: ## Install libhdf5 and a C compiler if they are missing, and build bin/pipeline
	$(GO) build -ldflags '$(LINK)' -o bin/pipeline ./cmd/pipeline

static: ## Build bin/static/pipeline, which carries its C libraries and runs on any Linux
	scripts/with-hdf5 scripts/static bin/static '$(LINK)'

wheel: static ## Pack that program and the Python package into dist/
	rm -f dist/neurovenn-*.whl
	NEUROVENN_STATIC="$(CURDIR)/bin/static" $(PYTHON) hatchling build --target wheel

demo: build ## Simulate a study, analyse it, and show the recovered regions beside the true ones
	bin/pipeline simulate study --out demo/study
	bin/pipeline run demo/study/nwb --out demo/results
	bin/pipeline simulate score demo/study demo/results

test: ## Run the Go tests
	$(GO) test ./...

test-interop: build ## Check files and tables against pynwb, pandas and R, from conda-forge
	scripts/with-conda interop pytest -q -p no:cacheprovider interop

test-python: wheel ## Test the Python package, as installed from the wheel and from git
	scripts/with-hdf5 $(PYTHON) scripts/check-python

test-browser: ## Click through reports in headless Chromium
	scripts/with-chromium $(GO) test -tags browser ./cmd/pipeline -run TestPage

test-cluster: build ## Check the Snakemake workflow, locally and on a private one-node Slurm
	scripts/need snakemake snakemake
	scripts/need slurmd slurm-wlm munge
	workflow/with-slurm workflow/check

test-library: ## Follow docs/library.md in a separate module, on a fresh clone
	scripts/with-hdf5 scripts/check-library

test-packages: dist ## Run the main job from the tarball, the .deb and a fresh clone
	scripts/check-packages

lint: $(LINT) ## Lint the Go, the Python package and the report's JavaScript, and build the portable packages without cgo
	$(GO) vet -tags browser ./...
	scripts/with-hdf5 $(LINT) run --build-tags browser ./...
	CGO_ENABLED=0 go build ./assemblies/... ./features/... ./export/...
	scripts/lint-page
	$(PYTHON) ruff check --no-cache python
	$(PYTHON) mypy --cache-dir .tools/mypy

$(LINT):
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv .tools/golangci-lint $@

bench: bench-pipeline bench-python bench-recovery bench-library ## Run every benchmark, which takes about half an hour

bench-pipeline: build ## Time every command beside its peer, its floor or a smaller input
	$(GO) build -o bin/bench-analyze ./bench/library
	scripts/with-chromium scripts/with-conda bench python bench/pipeline.py

bench-python: wheel ## Time the Python package beside the program
	PYTHONPATH=bin/wheel $(PYTHON) sh -c 'pip install -q --no-deps --upgrade --target bin/wheel dist/*.whl && python -P python/bench.py'

bench-recovery: build ## Find the largest diagrams recovered, beside TensorLy
	scripts/with-conda bench python bench/recovery.py

bench-library: ## Run the Go benchmarks: speed, accuracy, and the models' slow figures
	$(GO) test -p 1 -run '^$$' -bench . -benchtime 100ms -timeout 1h ./...

screenshot: demo ## Make the README's picture of the demo's report
	scripts/with-chromium scripts/screenshot demo/results/report.html docs/report.png

docs: ## Regenerate the reference pages from schemas/ and the commands
	$(GO) test ./schemas ./export/report ./cmd/pipeline -run TestManualIsCurrent -update

install: build ## Install the program and its shell completions under PREFIX
	scripts/install "$(DESTDIR)$(PREFIX)" "$(abspath $(PREFIX))"

dist: build static ## Pack a tarball and a .deb into dist/
	scripts/dist

clean: ## Remove what the targets built
	rm -rf bin dist .tools

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "make %-15s %s\n", $$1, $$2}' Makefile
