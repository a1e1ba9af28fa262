package devlink

import (
	"context"
	"os"

	"accord/internal/toolchain"
)

// Target is a device that has code of its own.
type Target string

// The targets.
const (
	GPU   Target = "gpu"
	Check Target = "check"
)

const gpuTriple = "nvptx64-nvidia-cuda"

// CompileOptions are the flags that act on one file's device code.
type CompileOptions struct {
	FastMath bool // reassociate, and divide by reciprocals
	Debug    bool // describe variables to a debugger, on check
}

// Compile lowers a device module to bitcode.
//
// flang's own passes always run at -O2, since they expand most array operations in line. LLVM's do not run at all:
// they would move code across barriers that are not yet known as such, drop accesses that check wants to see, and
// be repeated by the link. Line tables are always kept, for the link's messages and its -gpu=lineinfo.
func Compile(ctx context.Context, tc *toolchain.Toolchain, target Target, mlirFile string, o CompileOptions) ([]byte, error) {
	output := mlirFile + "." + string(target) + ".bc"
	args := []string{"-fc1", "-O2", "-w", "-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"}
	args = append(args, toolchain.SoundAliasing...)
	if target == GPU {
		args = append(args, "-triple", gpuTriple)
	} else {
		args = append(args, "-mrelocation-model", "pic", "-pic-level", "2")
	}
	if o.Debug && target == Check {
		args = append(args, "-debug-info-kind=standalone")
	} else {
		args = append(args, "-debug-info-kind=line-tables-only")
	}
	if o.FastMath {
		args = append(args, "-mreassociate", "-freciprocal-math", "-fapprox-func", "-fno-signed-zeros")
	}
	if err := tc.Run(ctx, "flang", append(args, "-emit-llvm-bc", mlirFile, "-o", output)...); err != nil {
		return nil, err
	}
	defer os.Remove(output)
	return os.ReadFile(output)
}
