# scripts/setup puts a Go here if the machine's is too old, and the tools of the tests in build/tools.
export PATH := $(CURDIR)/build/go/bin:$(PATH)
ifndef ACCORD_CUDA
export ACCORD_CUDA := $(if $(filter test,$(MAKECMDGOALS))$(wildcard build/tools/bin/ptxas),$(CURDIR)/build/tools)
endif
PREFIX ?= /usr/local

.PHONY: all demo test lint install deb ptxsim gpu-kit bench soak clean

all:
	env CGO_ENABLED=0 go build -buildvcs=false -o bin/accord ./cmd/accord

demo:
	@scripts/setup demo
	@$(MAKE) --no-print-directory all
	bin/accord run -O2 -Minfo=accel examples/jacobi.f90

test:
	@scripts/setup test
	@$(MAKE) --no-print-directory all ptxsim lint
	go test -count=1 -timeout 60m ./...

lint:
	@unformatted=$$(git ls-files '*.go' | xargs -r gofmt -l); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet ./...
	go tool staticcheck ./...
	git ls-files '*.c' '*.h' ':!*/openacc_lib.h' | xargs -r clang-format-22 --dry-run -Werror

install: all
	install -D bin/accord $(DESTDIR)$(PREFIX)/bin/accord

deb: all
	scripts/deb bin/accord build

ptxsim:
	env CGO_ENABLED=1 go build -buildvcs=false -buildmode=c-shared -ldflags='-s -w -extldflags=-Wl,-soname,libcuda.so.1' \
		-o build/ptxsim/libcuda.so.1 ./tools/ptxsim

gpu-kit: all ptxsim
	env CGO_ENABLED=0 go build -buildvcs=false -ldflags='-s -w' -o build/gpukit ./tools/gpukit
	build/gpukit pack build/gpu-kit.tar.xz $(ARGS)

# For example: make bench ARGS='-quick -on counts triad'
bench: all ptxsim
	go run ./bench $(ARGS)

clean:
	rm -rf bin build

# SEED and PROGRAMS choose the random programs; docs/testing.md has the rest.
SEED ?= $(shell date +%s)
PROGRAMS ?= 2000
FUZZTIME ?= 10m
soak: all ptxsim
	go test ./test/randprog -v -timeout 0 -seed $(SEED) -programs $(PROGRAMS) -devices multicore,check -long
	go test ./test/randprog -v -timeout 0 -seed $(SEED) -programs 300 -devices gpu -run Random
	go test ./test -timeout 0 -run TestForms -all-forms
	git grep -o '^func Fuzz\w*' -- '*_test.go' | sed 's|/[^/]*:func||' | while read -r package target; do \
		go test ./$$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x || exit 1; \
	done
