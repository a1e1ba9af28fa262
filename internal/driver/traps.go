package driver

import (
	"fmt"
	"regexp"
	"strings"
)

// withoutLLVMPasses leaves flang's own optimizations on.
var withoutLLVMPasses = []string{"-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"}

// pinsArithmetic reports whether LLVM would compute, and so trap at, what the program does not.
func (b *build) pinsArithmetic() bool { return len(b.Traps) > 0 && b.OptLevel > 0 }

var (
	trapping    = regexp.MustCompile(`^  (%[\w.]+) = (?:(fadd|fsub|fmul|fdiv|frem)|fcmp|fpto[su]i|fptrunc|fpext|call [^@]*@llvm\.[\w.]+\()`)
	realOperand = regexp.MustCompile(`\b(float|double|x86_fp80) (%[\w.]+|[-\d][\w.+-]*)(?:, (%[\w.]+))?`)
)

// pinArithmetic keeps each floating-point operation of a module's text in its branch. LLVM takes them to have no effect,
// and flang 22 cannot tell it otherwise. So their operands pass through empty assembly, which it must not speculate.
// A result from the same block needs none, which leaves a product and a sum to be fused as they are without traps.
func pinArithmetic(module string) string {
	var out strings.Builder
	pinned, count := map[string]bool{}, 0
	for line := range strings.Lines(module) {
		operation := trapping.FindStringSubmatch(line)
		if !strings.HasPrefix(line, "  ") {
			clear(pinned)
		}
		if operation == nil {
			out.WriteString(line)
			continue
		}
		pin := func(t, value string) string {
			if pinned[value] || value[0] != '%' {
				return value
			}
			count++
			register := map[bool]string{true: "t", false: "x"}[t == "x86_fp80"]
			fmt.Fprintf(&out, "  %%pin.%d = call %s asm sideeffect \"\", \"=%s,0\"(%[2]s %[4]s) nounwind willreturn memory(inaccessiblemem: readwrite)\n",
				count, t, register, value)
			return fmt.Sprintf("%%pin.%d", count)
		}
		line = realOperand.ReplaceAllStringFunc(line, func(operands string) string {
			parts := realOperand.FindStringSubmatch(operands)
			operands = parts[1] + " " + pin(parts[1], parts[2])
			if parts[3] != "" {
				operands += ", " + pin(parts[1], parts[3])
			}
			return operands
		})
		out.WriteString(line)
		pinned[operation[1]] = operation[2] != ""
	}
	return out.String()
}
