package devlink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// prepare makes linked user code ready for the device library and the optimizer, on either target.
func (m *module) prepare(kept []string) {
	m.keepReachable(kept)
	heap := map[string]string{"malloc": "accord_dev_malloc", "free": "accord_dev_free"}
	m.redirect(heap)
	for _, s := range m.symbols {
		if s.defined {
			s.setLinkage("internal ")
		}
	}
	for _, name := range kept {
		if s := m.byName[name]; s != nil && s.defined {
			s.setLinkage("")
		}
	}
	m.planFrames(kept)
	m.placeTemporaries()
	m.describeTypes()
	m.adaptComplexCalls()
	m.stubHostBindings()
	m.respectBarriers()
}

// describeTypes tells the library whether the code has type descriptors, and tables of final subroutines and
// assignments. Most programs have neither, and are spared the library's recursion and indirect calls.
func (m *module) describeTypes() {
	for _, fact := range [][2]string{{"types", "XdtX"}, {"specials", "XsX"}} {
		value := 0
		if slices.ContainsFunc(m.symbols, func(s *symbol) bool { return strings.Contains(s.name, fact[1]) }) {
			value = 1
		}
		m.add(fmt.Sprintf("@accord_dev_uses_%s = linkonce_odr constant i8 %d", fact[0], value))
	}
}

// The functions that take or return complex numbers by value.
var complexPattern = regexp.MustCompile(`^(?:c(?:abs|sqrt|exp|log|pow|a?(?:sin|cos|tan)h?)f?|__(?:div|mul)[sd]c3|_FortranA[cz]pow[ik])$`)

// adaptComplexCalls defines each complex function by a call of the library's accord_dev_NAME, which takes the
// arguments in memory and leaves its result in their place. flang passes complex values by the host's convention,
// whatever the target, and C has no portable way to spell that.
func (m *module) adaptComplexCalls() {
	for _, s := range m.symbols {
		if s.defined || !complexPattern.MatchString(s.name) {
			continue
		}
		before, parameters, _ := s.signature()
		result, types := strings.TrimSpace(declarePattern.ReplaceAllString(before, "")), splitList(parameters)
		body := []string{"  %memory = alloca [4 x double], align 16"}
		for i, t := range types {
			body = append(body,
				fmt.Sprintf("  %%at%d = getelementptr { %s }, ptr %%memory, i32 0, i32 %d", i, parameters, i),
				fmt.Sprintf("  store %s %%%d, ptr %%at%d", t, i, i))
		}
		s.define(append(body, "  call void @accord_dev_"+s.name+"(ptr %memory)",
			"  %result = load "+result+", ptr %memory", "  ret "+result+" %result")...)
		m.add("declare void @accord_dev_" + s.name + "(ptr)")
	}
}

// stubHostBindings defines the procedures that only type descriptors name and that have no device version. A type
// may well have bindings for the host alone, so calling one is an error when the program runs, not when it links.
func (m *module) stubHostBindings() {
	called := map[string]bool{}
	for _, s := range m.symbols {
		if s.function {
			for _, name := range s.uses() {
				called[name] = true
			}
		}
	}
	for _, s := range m.symbols {
		if !s.function || s.defined || called[s.name] {
			continue
		}
		name, text := fortranName(s.name), "accord_unbound_"+strings.Trim(s.name, `"`)
		m.addString(text, fmt.Sprintf("error: device code called '%s', which has no device version; add '!$acc routine seq' to it", name))
		s.define("  call void @accord_dev_stop(i32 1, ptr @"+text+")", "  unreachable")
		if m.byName["accord_dev_stop"] == nil {
			m.add("declare void @accord_dev_stop(i32, ptr)")
		}
	}
}

var (
	// The calls through which a thread meets others, or orders its memory accesses with theirs.
	meetingPattern = regexp.MustCompile(
		`^accord_dev_(?:barrier|broadcast|reduce|lock|unlock|fence|warp_sync|active_mask|ballot|vote|match|shuffle|take_team|give_team)`)
	// What `noalias` on a parameter has become where flang inlined its function.
	scopePattern    = regexp.MustCompile(`, !noalias !\d+`)
	indirectPattern = regexp.MustCompile(`^  (?:%\S+ = )?call [^@]*?%[\w.]+\(`)
)

// respectBarriers tells LLVM which functions meet other threads. Their calls must not be made to depend on more
// conditions (`convergent`). And other threads write their arguments while they run, which Fortran's rule against
// aliasing does not foresee: with `noalias`, a load would be carried across the barrier.
func (m *module) respectBarriers() {
	const anyPointer = "" // stands for the callee of an indirect call, which may be any function
	callers := map[string][]string{}
	var work []string
	for _, s := range m.symbols {
		if !s.function {
			continue
		}
		for _, callee := range s.uses() {
			callers[callee] = append(callers[callee], s.name)
		}
		if slices.ContainsFunc(s.body, isIndirectCall) {
			callers[anyPointer] = append(callers[anyPointer], s.name)
		}
		if meetingPattern.MatchString(s.name) {
			work = append(work, s.name, anyPointer)
		}
	}
	for seen := map[string]bool{}; len(work) > 0; work = work[1:] {
		name := work[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		work = append(work, callers[name]...)
		if s := m.byName[name]; s != nil {
			s.dropNoAlias()
			s.addAttribute("convergent")
			for i, line := range s.body {
				if strings.Contains(line, " call ") {
					line = scopePattern.ReplaceAllString(line, "")
					s.body[i] = line
				}
				if isIndirectCall(line) {
					end := strings.LastIndexByte(line, ')') + 1
					s.body[i] = line[:end] + " convergent" + line[end:]
				}
			}
		}
	}
}

func isIndirectCall(line string) bool {
	return strings.Contains(line, " call ") && indirectPattern.MatchString(line)
}

// dropNoAlias spares only what a whole kernel promises not to write, which no thread can change.
func (s *symbol) dropNoAlias() {
	before, list, after := s.signature()
	parameters := splitList(list)
	for i, parameter := range parameters {
		if !s.isGPUKernel() || !strings.Contains(parameter, " readonly") {
			parameters[i] = strings.Replace(parameter, " noalias", "", 1)
		}
	}
	s.header = before + "@" + s.name + "(" + strings.Join(parameters, ", ") + ")" + after
}

func (s *symbol) isGPUKernel() bool { return s.function && strings.Contains(s.header, " ptx_kernel ") }
