package runtime_test

import (
	"fmt"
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
	zero, finalize, ifPresent                            = 2, 8, 16
)

const elements = 24 // as in replay.c

type clause struct {
	kind, flags int
	elements    []int // ascending
	mapping     *mapping
}

type mapping struct{ structured, dynamic int }

// model is the OpenACC data environment, element by element.
type model struct {
	host, device [elements]int
	owner        [elements]*mapping
	version      int
	output       strings.Builder
}

func (c *clause) hull() (first, end int) { return c.elements[0], c.elements[len(c.elements)-1] + 1 }

// find sets a clause's mapping, and reports one that is partial.
func (m *model) find(c *clause) (absent bool) {
	if len(c.elements) == 0 {
		return false
	}
	first, end := c.hull()
	if owners := slices.Compact(slices.Clone(m.owner[first:end])); len(owners) > 1 {
		m.output.WriteString("partially-present ")
		return false
	}
	c.mapping = m.owner[first]
	return c.mapping == nil
}

func move(c *clause, to, from *[elements]int) {
	for _, i := range c.elements {
		to[i] = from[i]
	}
}

func (m *model) enter(clauses []*clause, structured bool) {
	var missing []*clause
	for _, c := range clauses {
		if m.find(c) {
			missing = append(missing, c)
		}
	}
	var wanted, joined, zeroed [elements + 1]bool // joined: to the element before
	for _, c := range missing {
		for first, end := c.hull(); c.kind <= create && first < end; end-- {
			wanted[end-1], zeroed[end-1] = true, zeroed[end-1] || c.flags&zero != 0
			joined[end-1] = joined[end-1] || end-1 > first
		}
	}
	for first := range elements {
		if !wanted[first] || joined[first] {
			continue
		}
		end, fresh := first+1+slices.Index(joined[first+1:], false), &mapping{}
		for i := first; i < end; i++ {
			m.owner[i], m.device[i] = fresh, -1
			if slices.Contains(zeroed[first:end], true) {
				m.device[i] = 0
			}
		}
	}
	for _, c := range missing {
		if m.find(c) && c.kind == present {
			m.output.WriteString("not-present ")
		}
		if c.kind <= copyIn {
			move(c, &m.device, &m.host)
		}
	}
	for _, c := range clauses {
		if c.mapping != nil && structured {
			c.mapping.structured++
		} else if c.mapping != nil {
			c.mapping.dynamic++
		}
	}
}

func (m *model) exit(clauses []*clause, structured bool) {
	for _, c := range clauses {
		if !structured && !m.findOnlyPart(c) {
			m.find(c)
		}
		switch {
		case c.mapping == nil:
		case structured:
			c.mapping.structured--
		case c.flags&finalize != 0:
			c.mapping.dynamic = 0
		default:
			c.mapping.dynamic = max(c.mapping.dynamic-1, 0)
		}
	}
	unused := func(p *mapping) bool { return p != nil && *p == mapping{} }
	for _, c := range clauses {
		if unused(c.mapping) && (c.kind == copyBoth || c.kind == copyOut) {
			move(c, &m.host, &m.device)
		}
	}
	for i, owner := range m.owner {
		if unused(owner) {
			m.owner[i] = nil
		}
	}
}

// findOnlyPart is the leniency of `delete`, which may name more than is mapped.
func (m *model) findOnlyPart(c *clause) bool {
	if c.kind == remove && len(c.elements) > 0 {
		if parts := mappingsOf(m.owner[c.elements[0] : c.elements[len(c.elements)-1]+1]); len(parts) == 1 {
			c.mapping = parts[0]
		}
	}
	return c.mapping != nil
}

func mappingsOf(owners []*mapping) []*mapping {
	return slices.DeleteFunc(slices.Compact(slices.Clone(owners)), func(p *mapping) bool { return p == nil })
}

func (m *model) update(clauses []*clause) {
	for _, c := range clauses {
		switch absent := m.find(c); {
		case absent && c.flags&ifPresent == 0:
			m.output.WriteString("not-present ")
		case c.mapping != nil && c.kind == updateDevice:
			move(c, &m.device, &m.host)
		case c.mapping != nil:
			move(c, &m.host, &m.device)
		}
	}
}

func (m *model) show() {
	next := func() int { m.version++; return m.version }
	for i, owner := range m.owner {
		fmt.Fprint(&m.output, m.host[i])
		m.host[i] = next()
		if owner != nil {
			fmt.Fprint(&m.output, "/", m.device[i])
			m.device[i] = next()
		}
		m.output.WriteString(" ")
	}
	fmt.Fprintf(&m.output, "blocks=%d\n", len(mappingsOf(m.owner[:])))
}

// drawClauses adds a directive to the script of replay.c.
func drawClauses(t *rapid.T, script *strings.Builder, step string, flag int, kinds ...int) (clauses []*clause) {
	count := rapid.IntRange(1, 3).Draw(t, "clauses")
	fmt.Fprint(script, step, " ", rapid.SampledFrom([]int{-4, -1, 1, 2}).Draw(t, "queue"), count)
	for range count {
		c := &clause{kind: rapid.SampledFrom(kinds).Draw(t, "kind"), flags: flag * rapid.IntRange(0, 1).Draw(t, "flag")}
		first := rapid.IntRange(0, elements-1).Draw(t, "first")
		last := min(first+rapid.IntRange(-1, 8).Draw(t, "length"), elements-1)
		stride := rapid.SampledFrom([]int{1, 1, 2, 3, -1, -2}).Draw(t, "stride")
		if stride < 0 {
			first, last = last, first
		}
		for i := first; (last-i)*stride >= 0; i += stride {
			c.elements = append(c.elements, i)
		}
		slices.Sort(c.elements)
		fmt.Fprint(script, " ", c.kind, c.flags, first, last, stride)
		clauses = append(clauses, c)
	}
	script.WriteString("\n")
	return clauses
}

// TestPresentTable holds the runtime against the model, over random directives whose clauses alias and overlap.
func TestPresentTable(t *testing.T) {
	replay := build(t, "replay", memory)
	rapid.Check(t, func(t *rapid.T) {
		var m model
		var script strings.Builder
		var open [][]*clause
		for range rapid.IntRange(20, 100).Draw(t, "steps") {
			switch step := rapid.SampledFrom([]string{"data", "end", "enter", "exit", "update"}).Draw(t, "step"); {
			case step == "end" && len(open) > 0:
				script.WriteString("end 0 0\n")
				m.exit(open[len(open)-1], true)
				open = open[:len(open)-1]
			case step == "enter":
				m.enter(drawClauses(t, &script, step, zero, copyIn, create), false)
			case step == "exit":
				m.exit(drawClauses(t, &script, step, finalize, copyOut, remove), false)
			case step == "update":
				m.update(drawClauses(t, &script, step, ifPresent, updateDevice, updateSelf))
			default:
				open = append(open, drawClauses(t, &script, "data", zero, copyBoth, copyIn, copyOut, create, present, noCreate))
				m.enter(open[len(open)-1], true)
			}
			m.show()
		}
		cmd := exec.Command(replay)
		cmd.Stdin, cmd.Env = strings.NewReader(script.String()), append(os.Environ(), sanitizerEnv...)
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != m.output.String() {
			t.Fatalf("%v\nscript:\n%s\ngot:\n%s\nwant:\n%s", err, &script, got, &m.output)
		}
	})
}
