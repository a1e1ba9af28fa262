package devlink

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"accord/internal/diag"
	"accord/internal/toolchain"
)

// oldestArch is Volta. The lock and the warp functions need its independent scheduling of threads.
const oldestArch = 70

// ptxVersions has, for each compute capability, the oldest PTX that knows it and has frames of run-time size.
// The older the PTX, the more drivers take it.
var ptxVersions = map[int]int{70: 73, 72: 73, 75: 73, 80: 73, 86: 73, 87: 74, 88: 90, 89: 78, 90: 78,
	100: 86, 101: 86, 103: 88, 110: 90, 120: 87, 121: 88}

const flushAttribute = `"denormal-fp-math-f32"="preserve-sign,preserve-sign"`

// gpuCode links the objects' GPU code to PTX, or to "" if there is none.
func (l *linker) gpuCode(ctx context.Context) (string, error) {
	arch := cmp.Or(l.Arch, oldestArch)
	if ptxVersions[arch] == 0 {
		problem := diag.Errorf(diag.Pos{}, "cannot generate code for -gpu=cc%d", arch)
		problem.Notes = []string{fmt.Sprintf("known are %v; code for one also runs on later ones", slices.Sorted(maps.Keys(ptxVersions)))}
		return "", problem
	}
	m, err := l.merge(ctx, GPU)
	if m == nil {
		return "", err
	}
	if err := l.reportWideKinds(m); err != nil {
		return "", err
	}
	libraries, err := l.gpuLibraries(ctx)
	if err != nil {
		return "", err
	}
	m.callMathLibrary(l.FastMath)
	m.add("@accord_dev_stop_record = global ptr null") // a library's own globals would be internalized
	m.add("@accord_dev_output = global ptr null")
	m.add("@accord_dev_arena = global [3 x i64] zeroinitializer, align 8")
	m.widenSubscripts()
	forward := m.breakInitializerCycles()
	flags := []string{"-triple", gpuTriple, "-target-cpu", fmt.Sprint("sm_", arch),
		"-target-feature", fmt.Sprint("+ptx", ptxVersions[arch]), "-O3", "-funroll-loops", "-S", "-fno-verbose-asm", "-fno-dwarf-directory-asm"}
	flags = append(flags, m.linearCodeGeneration()...)
	if l.FastMath {
		flags = append(flags, "-mllvm", "-nvptx-prec-divf32=0", "-mllvm", "-nvptx-prec-sqrtf32=0")
	}
	// The library is shared and inlined, so the modes that one file asks for hold for all.
	attributes := strings.Join(m.tail, "\n")
	flushes := strings.Contains(attributes, flushAttribute)
	if flushes {
		flags = append(flags, "-fdenormal-fp-math-f32=preserve-sign,preserve-sign")
	}
	if strings.Contains(attributes, `"accord-no-fma"`) {
		flags = append(flags, "-ffp-contract=on")
	}
	for _, s := range m.symbols {
		if s.function && s.defined && flushes {
			s.addAttribute(flushAttribute)
		}
		if s.function && s.defined {
			s.addAttribute(`"no-builtins"`) // as the library has, or LLVM would not inline it
		}
		if l.MaxRegisters > 0 && s.isGPUKernel() {
			s.addAttribute(fmt.Sprintf(`"nvvm.maxnreg"="%d"`, l.MaxRegisters))
		}
	}
	output := filepath.Join(l.Dir, "gpu.ptx")
	if err := l.generate(ctx, m.withLineInfo(l.LineInfo), libraries, output, flags...); err != nil {
		return "", err
	}
	text, err := os.ReadFile(output)
	if err != nil {
		return "", err
	}
	if err := l.reportMissing(m, slices.DeleteFunc(externsOf(string(text)), func(name string) bool { return forward[name] })); err != nil {
		return "", err
	}
	ptx := resolveForward(string(text))
	if err := l.reportLargeShared(m, ptx); err != nil {
		return "", err
	}
	if l.KeepPTX != "" {
		err = os.WriteFile(l.KeepPTX, []byte(ptx), 0o666)
	}
	return ptx, err
}

// gpuLibraries lists the device library and the math library under it.
func (l *linker) gpuLibraries(ctx context.Context) ([]string, error) {
	library, err := l.library(ctx, GPU, "device", "*.c", "nvptx/*.c")
	if err != nil || l.Libdevice != "" {
		return []string{library, l.Libdevice}, err
	}
	libclc := l.tc.Libclc()
	if libclc == "" {
		problem := diag.Errorf(diag.Pos{}, "cannot find a math library for the GPU: neither CUDA's libdevice nor libclc")
		problem.Notes = []string{"install one with: " + toolchain.InstallCommand, "or set ACCORD_CUDA to a CUDA toolkit"}
		return nil, problem
	}
	shim, err := l.library(ctx, GPU, "shim", "shim/*.c")
	if err != nil {
		return nil, err
	}
	// The shim and libclc call each other. Joining them once also spares each link libclc's 4 MB.
	dir, err := l.tc.Cached(ctx, "libclc", []string{shim, libclc}, func(dir string) error {
		return l.tc.Run(ctx, "llvm-link", "--only-needed", "--suppress-warnings", shim, libclc, "-o", filepath.Join(dir, "math.bc"))
	})
	return []string{library, filepath.Join(dir, "math.bc")}, err
}

var (
	// The intrinsics that NVPTX has no exact instruction for.
	mathPattern = regexp.MustCompile(`^llvm\.(a?(?:sin|cos|tan)h?|atan2|exp(?:2|10)?|log(?:2|10)?|powi?|ldexp)\.f(32|64)(?:\.i32)?$`)
	// Rounding to an integer, with the integer's width.
	roundPattern = regexp.MustCompile(`^llvm\.l?lround\.(i32|i64)\.f(32|64)$`)
	// A call of powi that the back end turns into multiplications.
	constantPowerPattern = regexp.MustCompile(`@(llvm\.powi\.f(32|64)\.i32)(\([^,]+, i32 -?\d+\))`)
	fastMathNames        = []string{"sinf", "cosf", "tanf", "expf", "logf", "log10f", "powf"}
)

// callMathLibrary turns math intrinsics into calls of the device library.
func (m *module) callMathLibrary(fast bool) {
	const spared = "accord.spared."
	names := map[string]string{}
	suffix := map[string]string{"32": "f"}
	for _, s := range m.symbols {
		if parts := mathPattern.FindStringSubmatch(s.name); parts != nil {
			name := parts[1] + suffix[parts[2]]
			switch {
			case parts[1] == "powi":
				names[s.name], names[spared+s.name] = "accord_dev_"+name, s.name
				m.add(renameIn(s.header, map[string]string{s.name: spared + s.name}))
			case fast && slices.Contains(fastMathNames, name):
				names[s.name] = "__nv_fast_" + name
			default:
				names[s.name] = name
			}
		} else if parts := roundPattern.FindStringSubmatch(s.name); parts != nil {
			names[s.name] = "accord_dev_round" + suffix[parts[2]] + "_" + parts[1]
		}
		for i, line := range s.body {
			if strings.Contains(line, "@llvm.powi.") {
				s.body[i] = constantPowerPattern.ReplaceAllString(line, "@"+spared+"$1$3")
			}
		}
	}
	m.redirect(names)
}

var (
	narrowSumPattern = regexp.MustCompile(`^  (%\d+) = (add|sub) nsw i32 (%\d+|-?\d+), (%\d+|-?\d+)(, !dbg !\d+)?$`)
	extensionPattern = regexp.MustCompile(`^  %(\d+) = sext i32 (%\d+) to i64`)
)

// widenSubscripts computes a subscript such as `j + 1` in 64 bits, so that LLVM sees that a(i, j) and a(i, j + 1)
// lie a stride apart, and multiplies once for both. It would not look through the extension of the sum.
func (m *module) widenSubscripts() {
	for _, s := range m.symbols {
		for i := 1; i < len(s.body); i++ {
			wide := extensionPattern.FindStringSubmatch(s.body[i])
			if wide == nil {
				continue
			}
			if sum := narrowSumPattern.FindStringSubmatch(s.body[i-1]); sum != nil && sum[1] == wide[2] {
				s.body[i] = fmt.Sprintf("  %%x%[1]s = sext i32 %[3]s to i64\n  %%y%[1]s = sext i32 %[4]s to i64\n  %%%[1]s = %[2]s nsw i64 %%x%[1]s, %%y%[1]s%[5]s",
					wide[1], sum[2], sum[3], sum[4], sum[5])
			}
		}
	}
}

// withLineInfo returns the module with `.loc` directives or with no debug information. Line tables proper would
// make the driver compile the PTX for debugging, without optimization.
func (m *module) withLineInfo(wanted bool) *module {
	edit := strings.NewReplacer(`!"Debug Info Version", i32 3`, `!"Debug Info Version", i32 0`) // LLVM strips what it cannot read
	if wanted {
		edit = strings.NewReplacer("emissionKind: LineTablesOnly", "emissionKind: DebugDirectivesOnly")
	}
	edited := *m
	edited.tail = []string{edit.Replace(strings.Join(m.tail, "\n"))}
	return &edited
}

// forwardPrefix marks a declaration that stands for a variable that is defined further down.
const forwardPrefix = "accord_forward_"

// breakInitializerCycles lets variables refer to each other, as the descriptors of a recursive type do. The back end
// refuses that, but PTX has it through an .extern declaration before the definition. Each reference that closes a
// cycle goes to a declaration of another name, which resolveForward changes back. It returns those names.
func (m *module) breakInitializerCycles() map[string]bool {
	forward, open, done := map[string]bool{}, map[string]bool{}, map[string]bool{}
	var visit func(s *symbol)
	visit = func(s *symbol) {
		if s == nil || s.function || done[s.name] {
			return
		}
		open[s.name], done[s.name] = true, true
		for _, name := range s.uses() {
			if !open[name] {
				visit(m.byName[name])
				continue
			}
			start := "@" + s.name + " = "
			s.header = start + renameIn(s.header[len(start):], map[string]string{name: forwardPrefix + name})
			if !forward[forwardPrefix+name] {
				forward[forwardPrefix+name] = true
				m.byName[name].setLinkage("")
				m.add("@" + forwardPrefix + name + " = external global i8")
			}
		}
		open[s.name] = false
	}
	for _, s := range m.symbols {
		visit(s)
	}
	return forward
}

// linearCodeGeneration gives the flags that keep two of LLVM's passes from quadratic time. CodeGenPrepare starts a function
// afresh after each change, unless it takes it for huge. Straight-line strength reduction chains the addresses of a block,
// and has no bound of its own, so it is left to ptxas where a block is far longer than any tuned kernel's.
func (m *module) linearCodeGeneration() []string {
	const mostStores = 400
	flags := []string{"-mllvm", "-cgpp-huge-func=100"}
	for _, s := range m.symbols {
		stores := 0
		for _, line := range s.body {
			if !strings.HasPrefix(line, " ") {
				stores = 0
			} else if strings.HasPrefix(line, "  store ") {
				stores++
			}
			if stores > mostStores {
				return append(flags, "-mllvm", "-opt-disable=slsr")
			}
		}
	}
	return flags
}
