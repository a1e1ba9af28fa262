package devlink

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"accord/internal/dialect/rt"
)

// offerPattern matches the global of rt.FrameCopies.
var offerPattern = regexp.MustCompile(`^@` + rt.FramePrefix + `(?:gang|worker)_\S+ = internal (?:dso_local )?global i64 (\d+)`)

// offer is a variable that a team shares, and that would like to be in the gang's shared memory.
type offer struct {
	choice  *symbol
	bytes   int
	copies  int       // one for each worker, if it is a worker's and a kernel has several
	kernels []*symbol // that may reach it
}

// planFrames gives each kernel's shared frame to the smallest variables of its call graph. One in a recursive
// procedure would need a copy for each depth. That, and what does not fit, is left to the arena.
func (m *module) planFrames(kept []string) {
	var offers []*offer
	byChoice := map[*symbol]*offer{}
	for _, s := range m.symbols {
		if match := offerPattern.FindStringSubmatch(s.header); match != nil {
			bytes, _ := strconv.Atoi(match[1])
			byChoice[s] = &offer{choice: s, bytes: bytes, copies: 1}
			offers = append(offers, byChoice[s])
		}
	}
	if offers == nil {
		return
	}
	graph := m.useGraph()
	for _, name := range kept {
		kernel := m.byName[name]
		if kernel == nil || !kernel.function {
			continue
		}
		reached := append(graph.from(kernel), kernel)
		hasWorkers := slices.ContainsFunc(reached, countsWorkers)
		for _, s := range reached {
			if o := byChoice[s]; o != nil {
				if o.kernels = append(o.kernels, kernel); hasWorkers && strings.HasPrefix(s.name, rt.FramePrefix+"worker") {
					o.copies = rt.MaxWorkers
				}
			}
		}
	}
	for _, s := range m.symbols {
		if slices.ContainsFunc(graph[s], func(used *symbol) bool { return byChoice[used] != nil }) && slices.Contains(graph.from(s), s) {
			for _, used := range graph[s] {
				if o := byChoice[used]; o != nil {
					o.copies = 0
				}
			}
		}
	}
	slices.SortStableFunc(offers, func(x, y *offer) int { return cmp.Compare(x.bytes*x.copies, y.bytes*y.copies) })
	taken := map[*symbol]int{}
	for _, o := range offers {
		if slices.ContainsFunc(o.kernels, func(kernel *symbol) bool { return taken[kernel]+o.bytes*o.copies > rt.FrameBytes }) {
			o.copies = 0
		}
		for _, kernel := range o.kernels {
			taken[kernel] += o.bytes * o.copies
		}
		o.choice.header = fmt.Sprintf("@%s = internal constant i64 %d", o.choice.name, o.copies)
	}
}

// countsWorkers reports whether a function asks how many workers there are, as each that gives them work does.
func countsWorkers(s *symbol) bool {
	return slices.ContainsFunc(s.body, func(line string) bool { return strings.Contains(line, "@accord_dev_num_threads(i32 1)") })
}

// useGraph lists what each symbol refers to or may call.
type useGraph map[*symbol][]*symbol

func (m *module) useGraph() useGraph {
	graph := useGraph{}
	anyPointer := &symbol{} // stands for the callee of an indirect call
	for _, s := range m.symbols {
		for i, line := range append([]string{s.header}, s.body...) {
			for j, name := range referencesIn(line) {
				used := m.byName[name]
				if used == nil || i+j == 0 {
					continue
				}
				if used.function && !strings.Contains(line, "@"+name+"(") {
					graph[anyPointer] = append(graph[anyPointer], used)
				} else {
					graph[s] = append(graph[s], used)
				}
			}
			if isIndirectCall(line) {
				graph[s] = append(graph[s], anyPointer)
			}
		}
	}
	return graph
}

// from lists what a symbol leads to. That includes itself only if it is on a cycle.
func (g useGraph) from(start *symbol) (reached []*symbol) {
	seen := map[*symbol]bool{}
	for work := slices.Clone(g[start]); len(work) > 0; work = work[1:] {
		if s := work[0]; !seen[s] {
			seen[s], reached, work = true, append(reached, s), append(work, g[s]...)
		}
	}
	return reached
}
