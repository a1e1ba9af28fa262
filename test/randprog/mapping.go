package randprog

import (
	"fmt"
	"slices"
)

// mapping generates a small program about the data environment. Its answer is the same with shared
// memory and on any number of devices, and it deletes what it mapped before that is deallocated.
type mapping struct {
	*generator
	main, other *module
	budget      int // how many more steps may hold others
}

func (g *generator) mappingProgram() {
	m := &mapping{generator: g, main: &module{g.globals, g.procedures}, other: g.otherModule()}
	g.declarations.line("integer :: i, j, device")
	m.other.procedures.about("devices", "integer function devices(); use openacc; devices = acc_get_num_devices(acc_get_device_type()); end function").on(offloaded)
	m.other.procedures.about("choose", "subroutine choose(k); use openacc; integer k; call acc_set_device_num(mod(k, devices()), acc_get_device_type()); end subroutine").on(offloaded)
	pick(g, m.plain, m.plain, m.components, m.equivalenced, m.common, m.allocatable, m.allocatable, m.allocatable)(g.body)
}

func (m *mapping) numeric() kind { return pick(m.generator, kinds[:8]...) }

func (m *mapping) axes(rank int) []axis {
	axes := []axis{{m.between(-1, 2), 1, m.between(4, 40/rank/rank)}, {m.between(0, 1), 1, m.between(2, 7)}}
	return axes[:rank]
}

func (m *mapping) site(pieces ...piece) site {
	return site{mapping: m, module: m.main, pieces: pieces}
}

// work writes steps, most often on parts of the pieces.
func (s site) work(into *node, budget int) {
	s.budget = budget
	for range pick(s.generator, 0, 1, 1, 1, 2) {
		s = s.narrowed()
	}
	s.steps(into)
}

func (m *mapping) set(into *node, p piece) {
	into.line("%s", p.kind.fill(p.String(), m.between(1, 126)))
}

func (m *mapping) show(into *node, p piece) {
	m.report(into, p.String(), p.kind.checksum(p.String()))
}

// use sets whole arrays, works on them and prints them. It returns a place where nothing is present.
func (m *mapping) use(into *node, pieces ...piece) *node {
	for _, p := range pieces {
		m.set(into, p)
	}
	m.site(pieces...).work(into, 4)
	idle := into.group()
	for _, p := range pieces {
		m.show(into, p)
	}
	return idle
}

// home returns where to declare a variable.
func (m *mapping) home() *node {
	return pick(m.generator, m.declarations, m.main.globals, m.other.globals)
}

func (m *mapping) plain(into *node) {
	p := wholePiece(m.name("a"), m.numeric(), m.axes(pick(m.generator, 1, 2, 2))...)
	m.home().line("%s :: %s%s", p.kind, p, p.triplets())
	m.use(into, p)
}

func (m *mapping) components(into *node) {
	array := wholePiece(m.name("a"), integer, m.axes(m.between(1, 2))...)
	point := m.other.globals.line("type point").until("end type")
	m.home().line("type(point) :: %s%s", array, array.triplets())
	var pieces []piece
	for _, name := range []string{"x", "y", "z"}[:m.between(2, 3)] {
		p := array
		p.component, p.kind = "%"+name, m.numeric()
		point.line("%s :: %s", p.kind, name)
		pieces = append(pieces, p)
	}
	whole := m.use(into, pieces...)
	region := whole.line("!$acc data copy(%s)", array).until("!$acc end data")
	m.site(pieces...).holding(m.Perm(len(pieces)), true).work(region, 1)
}

// overlapped changes the pieces in a kernel whose clause finds only the one that is held present.
func (m *mapping) overlapped(into *node, held piece, clause string, pieces ...piece) {
	region := into.line("!$acc data copy(%s)", held).until("!$acc end data")
	m.site().loops(region.group(), "", []piece{held})
	m.site().loops(region, clause, pieces)
}

func (m *mapping) equivalenced(into *node) {
	k, size, in := m.numeric(), m.between(12, 40), m.home()
	big := wholePiece(m.name("a"), k, axis{1, 1, size})
	in.line("%s :: %s(%d)", k, big, size)
	var views []piece
	for _, a := range []alias{{m.name("b"), 1, m.between(size/2, size-1)}, {m.name("b"), m.between(2, size/2), size}} {
		view := wholePiece(a.name, k, axis{1, 1, a.last - a.first + 1})
		in.line("%s :: %s%s; equivalence (%s(%d), %[2]s(1))", k, view, view.triplets(), big, a.first)
		big.aliases, views = append(big.aliases, a), append(views, view)
	}
	first := m.IntN(2)
	m.overlapped(m.use(into, big), views[first], "", views[1-first])
}

func (m *mapping) common(into *node) {
	block := fmt.Sprintf("/c%d/", m.Seed)
	var members []piece
	for range 3 {
		p := wholePiece(m.name("a"), m.numeric(), m.axes(m.between(1, 2))...)
		members = append(members, p)
	}
	slices.SortStableFunc(members, func(a, b piece) int { return b.kind.size - a.kind.size }) // so that none needs padding
	for _, p := range members {
		m.declarations.line("%s :: %s%s; common %s %[2]s", p.kind, p, p.triplets(), block)
	}
	order := m.Perm(3)
	m.overlapped(m.use(into, members...), members[order[0]], " copy("+block+")", members[order[1]], members[order[0]])
}
