package runtime_test

import (
	"cmp"
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The numbers of accord_abi.h.
const (
	copyBoth, copyIn, copyOut, create, present, noCreate = 1, 2, 3, 4, 5, 6
	remove, updateDevice, updateSelf                     = 10, 11, 12
	implicit, zero, finalize, ifPresent                  = 1, 2, 8, 16
)

const (
	elements = 24 // as in replay.c
	unknown  = -1
)

// set has a bit for each element.
type set uint32

func (s set) copy(to, from *[elements]int) {
	for i := range elements {
		if s>>i&1 != 0 {
			to[i] = from[i]
		}
	}
}

func (s set) fill(to *[elements]int, value int) {
	s.copy(to, (*[elements]int)(slices.Repeat([]int{value}, elements)))
}

type clause struct {
	kind, flags int
	set
	part *part
}

type part struct {
	set
	structured, dynamic int
	fresh               bool
}

func (p *part) stays() bool { return p.structured+p.dynamic > 0 }

// twin is what one device has of one allocation, element by element.
type twin struct {
	host   *[elements]int
	device [elements]int
	parts  []*part // from the oldest
	output *strings.Builder
}

func (t *twin) present(counts func(*part) bool) (all set) {
	for _, p := range t.parts {
		if counts == nil || counts(p) {
			all |= p.set
		}
	}
	return all
}

func (t *twin) holding(s set) (best *part) {
	for _, p := range t.parts {
		if s&^p.set == 0 && (best == nil || best.dynamic == 0 && p.dynamic > 0) {
			best = p
		}
	}
	return best
}

func (t *twin) report(s set) {
	t.output.WriteString(map[bool]string{true: "not-present ", false: "partially-present "}[s&t.present(nil) == 0])
}

func (t *twin) add(s set) *part {
	(s &^ t.present(nil)).fill(&t.device, unknown)
	t.parts = append(t.parts, &part{set: s})
	return t.parts[len(t.parts)-1]
}

func (t *twin) enter(clauses []*clause, structured bool) {
	older := t.present(nil)
	hold := func(c *clause) bool {
		if c.part = t.holding(c.set); c.part == nil {
			return false
		}
		if structured {
			c.part.structured++
		} else {
			c.part.dynamic++
		}
		if c.part.fresh && c.kind <= copyIn {
			(c.set &^ older).copy(&t.device, t.host)
		}
		return true
	}
	missing := slices.DeleteFunc(slices.Clone(clauses), func(c *clause) bool { return c.set == 0 || hold(c) })
	for _, c := range slices.SortedStableFunc(slices.Values(missing), func(x, y *clause) int {
		return cmp.Or(bits.TrailingZeros32(uint32(x.set))-bits.TrailingZeros32(uint32(y.set)), bits.Len32(uint32(y.set))-bits.Len32(uint32(x.set)))
	}) {
		if c.set&^older != 0 && (c.kind > create || c.set&older != 0 && c.flags&implicit == 0) {
			continue
		}
		if t.holding(c.set) == nil {
			t.add(c.set).fresh = true
		}
		if c.flags&zero != 0 {
			(c.set &^ older).fill(&t.device, 0)
		}
	}
	for _, c := range missing {
		if !hold(c) && (c.kind != noCreate || c.set&t.present(nil) != 0) {
			t.report(c.set)
		}
	}
	for _, p := range t.parts {
		p.fresh = false
	}
}

func (t *twin) exit(clauses []*clause, structured bool) {
	named := make([][]*part, len(clauses))
	for i, c := range clauses {
		if !structured && c.set != 0 {
			c.part = t.holding(c.set)
		}
		switch {
		case c.part != nil:
			named[i] = []*part{c.part}
		case structured || c.set&t.present(nil) == 0:
		case c.kind == copyOut && c.set&^t.present(nil) != 0:
			t.report(c.set)
		default:
			named[i] = slices.DeleteFunc(slices.Clone(t.parts), func(p *part) bool { return p.set&c.set == 0 })
		}
		for _, p := range named[i] {
			if structured {
				p.structured--
			} else if p.dynamic = max(p.dynamic-1, 0); c.flags&finalize != 0 {
				p.dynamic = 0
			}
		}
	}
	for i, c := range clauses {
		if (c.kind == copyBoth || c.kind == copyOut) && slices.ContainsFunc(named[i], func(p *part) bool { return !p.stays() }) {
			(c.set & t.present(nil) &^ t.present((*part).stays)).copy(t.host, &t.device)
		}
	}
	t.parts = slices.DeleteFunc(t.parts, func(p *part) bool { return !p.stays() })
}

func (t *twin) update(clauses []*clause) {
	for _, c := range clauses {
		switch {
		case c.set&^t.present(nil) == 0 && c.kind == updateDevice:
			c.copy(&t.device, t.host)
		case c.set&^t.present(nil) == 0:
			c.copy(t.host, &t.device)
		case c.set&t.present(nil) != 0 || c.flags&ifPresent == 0:
			t.report(c.set)
		}
	}
}

// model is the OpenACC data environment of two devices and two allocatables, of which the first is declared.
type model struct {
	arrays   [2][2]*twin // by array and device
	followed [2]*twin    // by device: what the declared array was when it last looked
	device   int
	version  int
	output   strings.Builder
}

func (m *model) allocate(array int) {
	host := new([elements]int)
	m.arrays[array] = [2]*twin{{host: host, output: &m.output}, {host: host, output: &m.output}}
}

func (m *model) follow() {
	const all = 1<<elements - 1
	if t := m.arrays[0][m.device]; t != m.followed[m.device] {
		if m.followed[m.device] = t; t.holding(all) == nil {
			t.add(all).dynamic = 1
		}
	}
}

func (m *model) show() {
	m.follow()
	next := func() int { m.version++; return m.version }
	for _, array := range m.arrays {
		t := array[m.device]
		for i := range elements {
			fmt.Fprint(&m.output, t.host[i], " ")
			if t.host[i] = next(); t.present(nil)>>i&1 == 0 {
				m.output.WriteString("- ")
			} else {
				fmt.Fprint(&m.output, t.device[i], " ")
				t.device[i] = next()
			}
		}
	}
	m.output.WriteString("\n")
}

// drawClauses adds a directive's queue and clauses to the script of replay.c.
func drawClauses(t *rapid.T, script *strings.Builder, flag int, kinds ...int) (clauses []*clause) {
	count := rapid.IntRange(1, 3).Draw(t, "clauses")
	fmt.Fprint(script, rapid.SampledFrom([]int{-4, -1, 1, 2}).Draw(t, "queue"), count)
	for range count {
		c := &clause{kind: rapid.SampledFrom(kinds).Draw(t, "kind"), flags: flag * rapid.IntRange(0, 1).Draw(t, "flag")}
		first := rapid.IntRange(0, elements-1).Draw(t, "first")
		last := min(first+rapid.IntRange(-1, 12).Draw(t, "length"), elements-1)
		stride := rapid.SampledFrom([]int{1, 1, 2, 3, 3, -1, -2}).Draw(t, "stride")
		if c.kind == copyBoth && last >= first && rapid.Bool().Draw(t, "implicit") {
			c.flags = implicit
		}
		if stride < 0 {
			first, last = last, first
		}
		for i := first; (last-i)*stride >= 0; i += stride {
			c.set |= 1 << i
		}
		fmt.Fprint(script, " ", c.kind, c.flags, first, last, stride)
		clauses = append(clauses, c)
	}
	script.WriteString("\n")
	return clauses
}

// TestPresentTable holds the runtime against the model, over random directives whose clauses alias, overlap and
// interleave, while the arrays are reallocated and swapped.
func TestPresentTable(t *testing.T) {
	replay := build(t, "replay", memory)
	steps := slices.Concat(slices.Repeat([]string{"data", "end", "enter", "exit", "update"}, 4), []string{"device", "reallocate", "swap"})
	rapid.Check(t, func(t *rapid.T) {
		var m model
		var script strings.Builder
		var ends []func()
		m.allocate(0)
		m.allocate(1)
		for range rapid.IntRange(20, 100).Draw(t, "steps") {
			step, array := rapid.SampledFrom(steps).Draw(t, "step"), min(rapid.IntRange(0, 3).Draw(t, "array"), 1)
			if step == "end" && len(ends) == 0 {
				step = "data"
			}
			fmt.Fprint(&script, step, " ", array, " ")
			twin := m.arrays[array][m.device]
			switch step {
			case "data":
				m.follow()
				clauses := drawClauses(t, &script, zero, copyBoth, copyIn, copyOut, create, present, noCreate)
				twin.enter(clauses, true)
				ends = append(ends, func() { twin.exit(clauses, true) })
			case "enter":
				m.follow()
				twin.enter(drawClauses(t, &script, zero, copyIn, create), false)
			case "exit":
				m.follow()
				twin.exit(drawClauses(t, &script, finalize, copyOut, remove), false)
			case "update":
				m.follow()
				twin.update(drawClauses(t, &script, ifPresent, updateDevice, updateSelf))
			case "end":
				ends[len(ends)-1]()
				ends = ends[:len(ends)-1]
			case "device":
				m.device = array
			case "reallocate":
				m.allocate(array)
			case "swap":
				m.arrays[0], m.arrays[1] = m.arrays[1], m.arrays[0]
			}
			if !strings.HasSuffix(script.String(), "\n") {
				script.WriteString("0 0\n")
			}
			m.show()
		}
		cmd := exec.Command(replay)
		cmd.Stdin, cmd.Env = strings.NewReader(script.String()), append(os.Environ(), sanitizerEnv...)
		got, err := cmd.CombinedOutput()
		if err != nil || !slices.EqualFunc(strings.Fields(string(got)), strings.Fields(m.output.String()), func(got, want string) bool {
			return got == want || want == fmt.Sprint(unknown) && got != "-"
		}) {
			t.Fatalf("%v\nscript:\n%s\ngot:\n%s\nwant:\n%s", err, &script, got, &m.output)
		}
	})
}
