# `make help` lists the targets.

PREFIX ?= /usr/local
COMMIT := $(shell git describe --always --dirty --exclude='*' 2>/dev/null)
LINT   := .tools/golangci-lint-2.15.0
GO     := scripts/with-hdf5 go

.PHONY: build demo test test-interop test-cluster test-packages lint docs install dist clean help

build: ## Install libhdf5 and a C compiler if they are missing, and build bin/pipeline
	$(GO) build -ldflags '-s -X main.commit=$(COMMIT)' -o bin/pipeline ./cmd/pipeline

demo: build ## Simulate a study, analyse it, and show the recovered regions beside the true ones
	bin/pipeline simulate study --out demo/study
	bin/pipeline run demo/study/nwb --out demo/results
	bin/pipeline simulate score demo/study demo/results

test: ## Run the Go tests
	$(GO) test ./...

test-interop: build ## Check files and tables against pynwb, pandas and R, from conda-forge
	scripts/with-conda interop pytest -q -p no:cacheprovider interop

test-cluster: build ## Check the Snakemake workflow, locally and on a private one-node Slurm
	scripts/need snakemake snakemake
	scripts/need slurmd slurm-wlm munge
	workflow/with-slurm workflow/check

test-packages: dist ## Run the main job from the tarball, the .deb and a fresh clone
	scripts/check-packages

lint: $(LINT) ## Run golangci-lint and go vet, and build the portable packages without cgo
	$(GO) vet ./...
	scripts/with-hdf5 $(LINT) run ./...
	CGO_ENABLED=0 go build ./assemblies/... ./features/... ./export/...

$(LINT):
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv .tools/golangci-lint $@

docs: ## Regenerate the reference pages from schemas/ and the commands
	$(GO) test ./schemas ./cmd/pipeline -run TestManualIsCurrent -update

install: build ## Install the program and its shell completions under PREFIX
	scripts/install "$(DESTDIR)$(PREFIX)"

dist: build ## Pack a tarball and a .deb into dist/
	scripts/dist

clean: ## Remove what the targets built
	rm -rf bin dist .tools

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "make %-14s %s\n", $$1, $$2}' Makefile
