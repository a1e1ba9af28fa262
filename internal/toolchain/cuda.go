package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
)

// cudaRoots lists where a CUDA toolkit may be. $ACCORD_CUDA, when set, is the only place.
func cudaRoots() []string {
	if root := os.Getenv("ACCORD_CUDA"); root != "" {
		return []string{root}
	}
	roots := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("NVHPC_CUDA_HOME")}
	if ptxas, err := exec.LookPath("ptxas"); err == nil {
		roots = append(roots, filepath.Dir(filepath.Dir(ptxas)))
	}
	return append(roots, "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda", "/usr/lib/nvidia-cuda-toolkit")
}

// firstFile returns the first of the files that exists under the first root that has one, or "".
func firstFile(roots []string, names ...string) string {
	for _, root := range roots {
		for _, name := range names {
			file, _ := filepath.Abs(filepath.Join(root, name))
			if _, err := os.Stat(file); root != "" && err == nil {
				return file
			}
		}
	}
	return ""
}

// Libdevice is the path of NVIDIA's math library for device code, or "" without a CUDA toolkit.
func Libdevice() string {
	return firstFile(cudaRoots(), "nvvm/libdevice/libdevice.10.bc", "libdevice/libdevice.10.bc")
}

// Ptxas is the path of NVIDIA's PTX assembler, or "".
func Ptxas() string { return firstFile(cudaRoots(), "bin/ptxas") }

// CUDAHeader is the path of cuda.h, or "". Only tests need it.
func CUDAHeader() string {
	return firstFile(cudaRoots(), "include/cuda.h", "targets/x86_64-linux/include/cuda.h")
}

// Libclc is the path of LLVM's math library for NVIDIA GPUs, which stands in for libdevice, or "".
func (t *Toolchain) Libclc() string {
	return firstFile([]string{filepath.Dir(t.Bin), "/usr"}, "share/clc/nvptx64--nvidiacl.bc", "lib/clc/nvptx64--nvidiacl.bc")
}
