package randprog

import (
	"fmt"
	"strings"
)

// resizable is an allocatable array, with a spare one that is unallocated between reallocations.
type resizable struct {
	*mapping
	array, spare piece // those under DECLARE are present
	home         *module
}

// allocatable writes several lives of an array. Each holds the next, whose bounds depend on it.
func (m *mapping) allocatable(into *node) {
	r := &resizable{mapping: m, home: pick(m.generator, m.main, m.other)}
	k, axes, declared := m.numeric(), m.axes(m.between(1, 2)), m.chance(55)
	r.array, r.spare = wholePiece(m.name("a"), k, axes...), wholePiece(m.name("t"), k, axes...)
	r.array.present, r.spare.present = declared, declared && m.chance(50)
	for _, p := range []piece{r.array, r.spare} {
		in := r.home.globals
		if !p.present {
			in = m.home()
		}
		in.line("%s, allocatable :: %s%s", k, p, deferred(len(axes)))
		if p.present {
			in.line("!$acc declare create(%s)", p)
		}
	}
	elsewhere := m.chance(25)
	if elsewhere {
		choose(into, m.between(1, 2))
	}
	r.create(into, r.array)
	life := into.group()
	for range m.between(1, 2) {
		r.live(life.group(), elsewhere)
		life = life.group()
		r.reallocate(life)
	}
	r.live(life.group(), elsewhere)
	r.fetch(into)
	r.anywhere(into, "deallocate (%[1]s)", r.array)
	if elsewhere {
		choose(into, 0)
	}
}

// anywhere runs a statement about allocatables, here or in a callee of either file.
func (r *resizable) anywhere(into *node, format string, arrays ...piece) {
	var actuals, dummies []any
	var names, arguments []string
	for _, p := range arrays {
		dummy := r.name("v")
		actuals, dummies = append(actuals, p.name), append(dummies, dummy)
		names, arguments = append(names, dummy), append(arguments, p.name)
	}
	if r.chance(45) {
		into.line(format, actuals...)
		return
	}
	name, list := r.name("s"), strings.Join(names, ", ")
	procedure := pick(r.generator, r.main, r.other).procedures.about(name, "subroutine %s(%s)", name, list).until("end subroutine")
	procedure.line("%s, allocatable, dimension%s :: %s", r.array.kind, deferred(len(r.array.axes)), list)
	procedure.line(format, dummies...)
	into.line("call %s(%s)", name, strings.Join(arguments, ", "))
}

func (r *resizable) create(into *node, p piece) {
	r.anywhere(into, "allocate (%s"+p.triplets()+")", p)
	r.set(into, p)
	r.send(into, p)
}

func (r *resizable) send(into *node, p piece) {
	if p.present {
		into.line("!$acc update device(%s)", p)
	}
}

func (r *resizable) fetch(into *node) {
	if r.array.present {
		into.line("!$acc update self(%s)", r.array)
	}
	r.show(into, r.array)
}

func (r *resizable) live(into *node, pinned bool) {
	s := r.site(r.array)
	s.pinned = pinned || r.array.present
	if r.array.present {
		r.routine(into.group())
	}
	s.work(into, 2)
}

// routine has a kernel change the array through a routine, which takes its bounds from the module.
func (r *resizable) routine(into *node) {
	name, a := r.name("f"), r.array
	procedure := r.home.procedures.about(name, "subroutine %s(i)", name).until("end subroutine")
	procedure.line("!$acc routine seq")
	procedure.line("integer, value :: i")
	element := fmt.Sprintf("%s%s", a, shape(len(a.axes), fmt.Sprintf("lbound(%s, 1) + i", a), fmt.Sprintf("ubound(%s, 2)", a)))
	procedure.line("%s", r.changed(a.kind, element, fmt.Sprintf("size(%s)", a)))
	into.line("!$acc parallel loop")
	into.line("do i = 0, %d", a.axes[0].count-1).until("end do").line("call %s(i)", name)
}

// reallocate gives the array other bounds and values.
func (r *resizable) reallocate(into *node) {
	r.fetch(into)
	old := r.array.axes
	for r.array.axes[0].count == old[0].count { // or assignment would keep the bounds
		r.array.axes = r.axes(len(old))
	}
	r.spare.axes = r.array.axes
	switch r.IntN(5) {
	case 0:
		r.anywhere(into, "deallocate (%s)", r.array)
		r.create(into, r.array)
	case 1, 2:
		r.create(into, r.spare)
		r.anywhere(into, pick(r.generator, "%s = %s", "%s = %s", "deallocate (%s); allocate (%[1]s, source=%[2]s)"), r.array, r.spare)
		r.anywhere(into, "deallocate (%s)", r.spare)
		r.send(into, r.array)
	default:
		r.move(into)
	}
}

// move hands the spare's storage to the array. Where both are mapped alike, the device's values go with it.
func (r *resizable) move(into *node) {
	r.create(into, r.spare)
	entered := !r.array.present && r.chance(70)
	if entered {
		into.line("!$acc enter data copyin(%s)", r.spare)
	}
	if entered || r.spare.present {
		r.site().loops(into.group(), "", []piece{r.spare})
	}
	r.anywhere(into, "call move_alloc(%s, %s)", r.spare, r.array)
	if entered {
		r.site(r.array).holding([]int{0}, false).work(into, 1)
		into.line("!$acc exit data copyout(%s)", r.array)
	} else if !r.spare.present {
		r.send(into, r.array)
	}
}
