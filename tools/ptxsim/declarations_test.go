package main

import (
	"path/filepath"
	"testing"

	"accord/internal/toolchain"
	"accord/test/harness"
)

func TestRuntimeDeclarationsMatchCUDAHeader(t *testing.T) {
	if toolchain.CUDAHeader() == "" {
		t.Fatal("no cuda.h: run make test, or set ACCORD_CUDA")
	}
	simulator, err := harness.BuildSimulator()
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "declarations")
	harness.Must(t, "", nil, "gcc", "-I", filepath.Dir(toolchain.CUDAHeader()), "-I", filepath.Join(harness.Root(), "runtime"),
		"testdata/declarations.c", filepath.Join(simulator, "libcuda.so.1"), "-o", program)
	if said := harness.Must(t, "", harness.GPUEnv(t), program); said != "" {
		t.Errorf("symbols that differ from those of cuda.h:\n%s", said)
	}
}
