package devlink

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// What PTX declares and does not define, but for dynamic shared memory.
	externPattern = regexp.MustCompile(`(?m)^\.extern \.(?:func\s+(?:\([^)]*\)\s*)?|(?:global|const) (?:\.align \d+ )?\.\w+ )([\w$]+)`)
	// The start of a function, or a call.
	callGraphPattern = regexp.MustCompile(`(?m)^(?:\.\w+ )?\.(?:func|entry)\s+(?:\([^)]*\)\s*)?([\w$]+)|\bcall(?:\.uni)?\s+(?:\([^)]*\),\s*)?([\w$%]+)`)
	forwardPattern   = regexp.MustCompile(`(?m)^\.extern \.global .* ` + forwardPrefix + `([\w$]+);$`)
)

// externsOf lists what the PTX needs and the driver does not supply.
func externsOf(ptx string) []string {
	var names []string
	for line := range strings.Lines(ptx) {
		if !strings.HasPrefix(line, ".extern") {
			continue
		}
		if match := externPattern.FindStringSubmatch(line); match != nil && !slices.Contains([]string{"malloc", "free", "vprintf"}, match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}

// resolveForward completes breakInitializerCycles. A declaration must repeat the definition's type.
func resolveForward(ptx string) string {
	if !strings.Contains(ptx, forwardPrefix) {
		return ptx
	}
	ptx = forwardPattern.ReplaceAllStringFunc(ptx, func(declaration string) string {
		name := regexp.QuoteMeta(forwardPattern.FindStringSubmatch(declaration)[1])
		return ".extern" + regexp.MustCompile(`(?m)^\.visible( \.global [^=;]* ` + name + `(?:\[\d+\])?)[ ;]`).FindStringSubmatch(ptx)[1] + ";"
	})
	return strings.ReplaceAll(ptx, forwardPrefix, "")
}

// imageFlags computes the accord_image_flags of the PTX.
func imageFlags(ptx string) (flags int) {
	const heap, stack, arena, output = 1, 2, 4, 8
	if strings.Count(ptx, "accord_dev_output") > 1 { // more than its definition
		flags |= output
	}
	callees := map[string][]string{}
	caller, unbounded := "", strings.Contains(ptx, "alloca.")
	if strings.Contains(ptx, ".func") {
		for _, match := range callGraphPattern.FindAllStringSubmatch(ptx, -1) {
			switch callee := match[2]; {
			case callee == "":
				caller = match[1]
			case callee == "malloc":
				flags |= heap
			case callee == "accord_dev_take":
				flags |= arena
			case callee[0] == '%':
				unbounded = true
			default:
				callees[caller] = append(callees[caller], callee)
			}
		}
	}
	// Peel off the functions that call only peeled ones. Those that remain recurse.
	for before := -1; before != len(callees); {
		before = len(callees)
		for name, called := range callees {
			if !slices.ContainsFunc(called, func(callee string) bool { return callees[callee] != nil }) {
				delete(callees, name)
			}
		}
	}
	if unbounded || len(callees) > 0 {
		flags |= stack
	}
	return flags
}
