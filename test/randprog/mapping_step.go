package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// site is a place in a procedure, with the pieces that it may use. They share no element. Each step
// leaves them as present or absent as it found them, so a program is valid without any of its steps.
type site struct {
	*mapping
	module *module
	pieces []piece
	pinned bool // data is mapped, so the device must stay
}

func (s site) steps(into *node) {
	for range s.between(1, 3) {
		s.step(into.group())
	}
}

func (s site) step(into *node) {
	s.budget--
	switch choice := s.IntN(100); {
	case s.budget < 0 && choice < 70, s.budget >= 0 && choice < 12:
		s.kernel(into)
	case s.budget < 0, choice < 18:
		s.onHost(into, pick(s.generator, s.pieces...))
	case choice < 30:
		s.narrowed().step(into)
	case choice < 38:
		s.callee(into).steps()
	case choice < 56 && !s.pinned:
		pick(s.generator, s.spread, s.spread, s.replicate, s.pipeline)(into)
	case choice < 78:
		s.dynamic(into)
	default:
		s.structured(into)
	}
}

func (s site) with(pieces ...piece) site {
	s.pieces = pieces
	return s
}

// narrowed splits a piece, and keeps at most four.
func (s site) narrowed() site {
	n := s.IntN(len(s.pieces))
	pieces := slices.Concat(s.split(s.pieces[n]), s.pieces[:n], s.pieces[n+1:])
	return s.with(pieces[:min(4, len(pieces))]...)
}

// some returns the places of one piece or more, in any order.
func (s site) some() []int { return s.Perm(len(s.pieces))[:s.between(1, len(s.pieces))] }

// holding returns the site where these pieces are mapped too, by a visible clause or not.
func (s site) holding(held []int, visible bool) site {
	s.pieces, s.pinned = slices.Clone(s.pieces), true
	for n := range s.pieces {
		p := &s.pieces[n]
		p.present = p.present || slices.Contains(held, n)
		if slices.ContainsFunc(held, func(h int) bool { return s.pieces[h].storage == p.storage }) {
			p.beside = true
			if visible {
				p.hidden = !slices.Contains(held, n)
			}
		}
	}
	return s
}

// body is a site with the node that takes its statements.
type body struct {
	site
	into *node
}

func (b body) steps() { b.site.steps(b.into) }

// callee calls a new subroutine, whose assumed-shape arguments are the pieces.
func (s site) callee(into *node) body {
	name, inner := s.name("s"), s.with()
	inner.module = pick(s.generator, s.module, s.other)
	procedure := inner.module.procedures.about(name, "").until("end subroutine")
	var actuals, dummies []string
	for _, p := range s.pieces {
		dummy := wholePiece(s.name("v"), p.kind)
		dummy.present = p.present
		var lows []string
		for _, extent := range p.extents() {
			low := pick(s.generator, 1, 1, 0, -2)
			dummy.axes, lows = append(dummy.axes, axis{low, 1, extent}), append(lows, fmt.Sprint(low, ":"))
		}
		procedure.line("%s%s :: %s(%s)", p.kind, pick(s.generator, "", ", target"), dummy, strings.Join(lows, ", "))
		actuals, dummies, inner.pieces = append(actuals, p.String()), append(dummies, dummy.name), append(inner.pieces, dummy)
	}
	procedure.text = fmt.Sprintf("subroutine %s(%s)", name, strings.Join(dummies, ", "))
	procedure.line("integer :: i, j, device")
	into.line("call %s(%s)", name, strings.Join(actuals, ", "))
	return body{inner, procedure}
}

// naming returns where clauses can name every piece.
func (s site) naming(into *node) body {
	if slices.ContainsFunc(s.pieces, piece.needsDummy) || s.chance(10) {
		return s.callee(into)
	}
	return body{s, into}
}

// direct writes directives, each with a %s for the piece.
func (s site) direct(into *node, p piece, directives ...string) {
	b := s.with(p).naming(into)
	for _, directive := range directives {
		b.into.line("!$acc "+directive, b.pieces[0])
	}
}

// clause returns a structured clause. None of them moves data that is present.
func (s site) clause(p piece, isRead bool) string {
	name := "copy"
	if p.present {
		name = pick(s.generator, "present", "present", "copy", "copyin", "copyout", "create", "no_create")
	} else if isRead {
		name = pick(s.generator, "copy", "copyin")
	}
	return fmt.Sprintf(" %s(%s)", name, p)
}

// kernel changes one piece, and may read others.
func (s site) kernel(into *node) {
	var used []piece
	for _, n := range s.some() {
		used = append(used, s.pieces[n])
	}
	// An implicit clause copies a variable of which nothing is present, or uses the parts that are.
	needsClause := func(p piece) bool { return p.hidden || p.beside && !p.present }
	b, clauses := body{s.with(used...), into}, ""
	if s.chance(20) {
		b = b.callee(into)
	}
	if s.chance(50) || slices.ContainsFunc(b.pieces, needsClause) {
		b = b.naming(b.into)
		for n, p := range b.pieces {
			clauses += s.clause(p, n > 0)
		}
	}
	s.loops(b.into, clauses, b.pieces)
}

// loops writes a compute construct that changes the first piece, and reads the rest.
func (s site) loops(into *node, clauses string, used []piece) {
	p, construct := used[0], pick(s.generator, "parallel", "parallel", "parallel", "kernels", "serial")
	if len(used) == 1 && s.chance(20) {
		into.line("!$acc kernels%s", clauses).until("!$acc end kernels").line("%s", s.changed(p.kind, p.String(), "1"))
		return
	}
	into.line("!$acc %s loop%s", construct, clauses)
	indices := []string{"i", "j"}[:len(p.extents())]
	for n, extent := range slices.Backward(p.extents()) {
		into = into.line("do %s = 0, %d", indices[n], extent-1).until("end do")
	}
	addends := slices.Clone(indices)
	for _, source := range used[1:] {
		var offsets []string
		for _, extent := range source.extents() {
			offsets = append(offsets, fmt.Sprintf("mod(%s, %d)", pick(s.generator, indices...), extent))
		}
		addends = append(addends, source.kind.read(source.element(offsets...)))
	}
	into.line("%s", s.changed(p.kind, p.element(indices...), strings.Join(addends, " + ")))
}

// onHost changes a piece or a part of it. An absent one may lie in the gaps of a mapping.
func (s site) onHost(into *node, p piece) {
	if s.chance(40) {
		p = s.split(p)[0]
	}
	if p.present {
		s.direct(into, p, "update self(%s)")
	}
	into.line("%s", s.changed(p.kind, p.String(), "2"))
	if p.present {
		s.direct(into, p, "update device(%s)")
	}
}

// structured writes a data construct. A dynamic count may begin or end inside it.
func (s site) structured(into *node) {
	b := s.naming(into)
	s, into = b.site, b.into
	held, clauses := s.some(), ""
	for _, n := range held {
		clauses += s.clause(s.pieces[n], false)
	}
	p, crossing := s.pieces[held[0]], s.IntN(6)
	if crossing == 0 {
		s.direct(into, p, "enter data copyin(%s)")
	}
	region := into.line("!$acc data%s", clauses).until("!$acc end data")
	switch crossing {
	case 0:
		s.direct(region, p, "exit data delete(%s)")
	case 1:
		s.direct(region, p, "enter data create(%s)")
	}
	s.holding(held, true).steps(region)
	if crossing == 1 {
		s.holding(held[:1], false).steps(into)
		s.direct(into, p, "exit data copyout(%s)")
	}
}

// counts returns directives that map a piece, and those that undo them.
func (s site) counts(p piece) (enter, exit []string) {
	enter, exit = []string{"enter data copyin(%s)"}, []string{"exit data copyout(%s)"}
	if !p.present && s.chance(25) {
		enter = []string{"enter data create(%s)", "update device(%s)"}
	}
	if !p.present && s.chance(25) {
		exit = []string{"update self(%s)", "exit data delete(%s)"}
	}
	if s.chance(30) {
		enter = append(enter, pick(s.generator, "enter data copyin(%s)", "enter data create(%s)"))
		if !p.present && s.chance(50) {
			exit[len(exit)-1] += " finalize"
		} else {
			exit = slices.Insert(exit, 0, pick(s.generator, "exit data copyout(%s)", "exit data delete(%s)"))
		}
	}
	return enter, exit
}

// dynamic enters pieces apart, and lets them go in another order.
func (s site) dynamic(into *node) {
	held, exits := s.some(), map[int][]string{}
	for _, n := range held {
		enter, exit := s.counts(s.pieces[n])
		s.direct(into, s.pieces[n], enter...)
		exits[n] = exit
	}
	s.holding(held, false).steps(into)
	s.Shuffle(len(held), func(i, j int) { held[i], held[j] = held[j], held[i] })
	for at, n := range held {
		s.direct(into, s.pieces[n], exits[n]...)
		if rest := held[at+1:]; len(rest) > 0 && s.chance(40) {
			s.holding(rest, false).step(into.group())
		}
	}
}

// apart takes every piece through each stage in turn, alone and as if all were present.
func (s site) apart(stages ...func(n int, alone site)) {
	all := s.Perm(len(s.pieces))
	held := s.holding(all, false)
	for _, stage := range stages {
		for _, n := range all {
			stage(n, held.with(held.pieces[n]))
		}
	}
}

// pipeline gives each piece a queue.
func (s site) pipeline(into *node) {
	b := s.naming(into)
	b.apart(
		func(n int, alone site) { b.into.line("!$acc enter data copyin(%s) async(%d)", alone.pieces[0], n) },
		func(n int, alone site) {
			s.loops(b.into.group(), fmt.Sprintf(" present(%s) async(%d)", alone.pieces[0], n), alone.pieces)
			b.into.line("!$acc exit data copyout(%s) async(%d)", alone.pieces[0], n)
		})
	b.into.line("!$acc wait")
}

// choose makes a device current. Numbers wrap, so a program is valid with any count of devices.
func choose(into *node, device any) { into.line("call choose(%v)", device).on(offloaded) }

// spread gives each piece a device.
func (s site) spread(into *node) {
	s.apart(
		func(n int, alone site) {
			choose(into, n)
			s.direct(into, alone.pieces[0], "enter data copyin(%s)")
		},
		func(n int, alone site) {
			choose(into, n)
			alone.steps(into)
		},
		func(n int, alone site) {
			choose(into, n)
			s.direct(into, alone.pieces[0], "exit data copyout(%s)")
		})
	choose(into, 0)
}

// replicate maps one piece on every device, and hands its values from one to the next.
func (s site) replicate(into *node) {
	p := pick(s.generator, s.pieces...)
	everywhere := func(directive string) {
		loop := into.line("do device = 0, devices() - 1").until("end do").on(offloaded)
		choose(loop, "device")
		s.direct(loop, p, directive)
	}
	everywhere("enter data create(%s)")
	for range 2 {
		turn := into.group()
		choose(turn, s.IntN(3))
		s.direct(turn, p, "update device(%s)")
		s.with(p).holding([]int{0}, false).steps(turn)
		s.direct(turn, p, "update self(%s)")
	}
	everywhere("exit data delete(%s)")
	choose(into, 0)
}
