package devlink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"accord/internal/diag"
	"accord/internal/toolchain"
)

// LinkOptions are the flags that act on a whole image.
type LinkOptions struct {
	Devices            Devices
	Dir                string // for temporary files
	Arch               int    // the compute capability, as in 80; 0 for the oldest that is supported
	KeepPTX            string // where to leave the PTX, or ""
	LineInfo, FastMath bool
	Unified            bool
	MaxRegisters       int    // for each thread, or 0
	Libdevice          string // NVIDIA's math library; without it, libclc stands in
}

// linker is one run of Link.
type linker struct {
	LinkOptions
	tc      *toolchain.Toolchain
	objects []*Object
}

// Link makes the object that completes a program: it holds the device code of all the objects, and registers it
// and the list of devices with the runtime. Errors in the program are diag.Messages, joined.
func Link(ctx context.Context, tc *toolchain.Toolchain, objects []*Object, options LinkOptions) (objectFile string, err error) {
	if err := Verify(objects, options.Devices); err != nil {
		return "", err
	}
	l := &linker{options, tc, objects}
	if err := l.reportSplitGlobals(); err != nil {
		return "", err
	}
	image := image{devices: l.Devices, unified: l.Unified || slices.ContainsFunc(objects, func(o *Object) bool { return o.Unified })}
	if l.Devices.GPU {
		if image.ptx, err = l.gpuCode(ctx); err != nil {
			return "", err
		}
	}
	if l.Devices.Check {
		m, err := l.merge(ctx, Check)
		if err != nil {
			return "", err
		}
		if m != nil {
			return l.checkCode(ctx, m, image)
		}
	}
	if image.ptx != "" {
		return l.imageObject(ctx, image, l.Dir)
	}
	dir, err := tc.Cached(ctx, "image", []string{image.alone()}, func(dir string) error {
		_, err := l.imageObject(ctx, image, dir)
		return err
	})
	return filepath.Join(dir, imageFile), err
}

// reportSplitGlobals refuses a global that some device code uses on the host and other code has a copy of.
func (l *linker) reportSplitGlobals() error {
	kept := l.kept()
	for _, o := range l.objects {
		for _, name := range o.Globals {
			if _, split := slices.BinarySearch(kept, "accord_host_"+name); split {
				return diag.Errorf(diag.Pos{}, "%s was compiled without -gpu=unified, and shares a declared variable with a file that was compiled with it", o.Source)
			}
		}
	}
	return nil
}

// kept lists the kernels and globals that the runtime looks up.
func (l *linker) kept() []string {
	var names []string
	for _, o := range l.objects {
		names = slices.Concat(names, o.Kernels, o.Globals)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var duplicatePattern = regexp.MustCompile(`Linking globals named '([^']*)': symbol multiply defined`)

// merge links the objects' bitcode for a target and prepares it. It returns nil if there is none.
func (l *linker) merge(ctx context.Context, target Target) (*module, error) {
	var files []string
	for i, o := range l.objects {
		code := o.GPU
		if target == Check {
			code = o.Check
		}
		if len(code) == 0 {
			continue
		}
		file := filepath.Join(l.Dir, fmt.Sprintf("%s%d.bc", target, i))
		if err := os.WriteFile(file, code, 0o666); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if files == nil {
		return nil, nil
	}
	// llvm-link drops a linkonce global that nothing has used yet, but the runtime may ask for it.
	roots := filepath.Join(l.Dir, string(target)+"-roots.ll")
	if err := os.WriteFile(roots, []byte(l.rootsModule()), 0o666); err != nil {
		return nil, err
	}
	text, err := l.tc.Output(ctx, "llvm-link", append([]string{"-S", "--disable-verify", "--suppress-warnings", roots}, files...)...)
	if failure, ok := errors.AsType[*toolchain.Failure](err); ok {
		if twice := duplicatePattern.FindStringSubmatch(failure.Stderr); twice != nil {
			return nil, diag.Errorf(diag.Pos{}, "'%s' is defined in the device code of more than one file", fortranName(twice[1]))
		}
	}
	if err != nil {
		return nil, err
	}
	m := parseModule(string(text))
	m.prepare(l.kept())
	return m, nil
}

// rootsModule is IR that uses every global that is kept.
func (l *linker) rootsModule() string {
	m := parseModule("")
	for _, o := range l.objects {
		for _, name := range o.Globals {
			if m.byName[name] == nil {
				m.add(fmt.Sprintf("@%s = external global i8", name))
				m.add(fmt.Sprintf("@accord.root.%s = global ptr @%[1]s", name))
			}
		}
	}
	return m.String()
}

// generate links what the module needs of the libraries, in their order, optimizes it and emits it, all in one process.
func (l *linker) generate(ctx context.Context, m *module, libraries []string, output string, flags ...string) error {
	input := output + ".ll"
	if err := os.WriteFile(input, []byte(m.String()), 0o666); err != nil {
		return err
	}
	args := append([]string{"-cc1", "-w", "-ffp-contract=fast"}, flags...)
	for _, library := range libraries {
		args = append(args, "-mlink-builtin-bitcode", library)
	}
	err := l.tc.Run(ctx, "clang", append(args, "-x", "ir", input, "-o", output)...)
	if failure, ok := errors.AsType[*toolchain.Failure](err); ok && strings.HasPrefix(failure.Stderr, "warning: ignoring debug info") {
		_, failure.Stderr, _ = strings.Cut(failure.Stderr, "\n") // withLineInfo's doing, and not the cause
	}
	return err
}

// library builds files of runtime/device for a target. Loops are left for the link to unroll, which may know their counts.
func (l *linker) library(ctx context.Context, target Target, name string, sources ...string) (string, error) {
	flags := []string{"-ffreestanding", "-fno-math-errno", "-fno-strict-aliasing", "-mllvm", "-unroll-runtime=false",
		"-fno-vectorize", "-fno-slp-vectorize", "-fno-stack-protector", "-ffp-contract=off"}
	if target == GPU {
		flags = append(flags, "--target="+gpuTriple, "-march=sm_70", "-nogpulib", "-nostdlibinc",
			"-Xclang", "-target-feature", "-Xclang", "+ptx73")
	} else {
		flags = append(flags, "-fPIC")
	}
	build := toolchain.CBuild{Name: name + "_" + string(target), Flags: flags}
	for _, source := range sources {
		build.Sources = append(build.Sources, path.Join("runtime/device", source))
	}
	return l.tc.Bitcode(ctx, build)
}
