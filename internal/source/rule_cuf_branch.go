package source

import (
	"slices"
	"strconv"

	"accord/internal/diag"
)

// cufBranch rewrites the EXIT, CYCLE and forward GO TO statements of a CUF kernel, which flang
// refuses. A jump sets a variable to its own number; while that is set, statements are skipped
// and inner loops end; the jump's target clears it.
func cufBranch(u *unit) {
	for s := range u.each(cufKernel) {
		loop := u.innermost(s)
		if loop == nil || len(u.jumps(loop)) == 0 {
			continue
		}
		b := &brancher{unit: u, flag: u.freshName("jump"), jumps: u.jumps(loop)}
		if i := slices.IndexFunc(b.jumps, func(j jump) bool {
			return j.stops(loop) || j.word == "go" && (j.target.index <= j.from.index || len(j.from.targetLabels()) > 1)
		}); i >= 0 {
			u.report(diag.Error, b.jumps[i].from, "this branch is not supported in a CUF kernel: it leaves a parallel loop, leads backward, or has several targets",
				"use DO WHILE for a backward branch, and CYCLE to end an iteration")
			continue
		}
		b.guard(loop)
		loop.insertAfter(statement(loop, "block"), statement(loop, "integer ::", b.flag), statement(loop, b.flag, "= 0"))
		loop.end.insertBefore(statement(loop.end, "end block"))
		for n, j := range b.jumps {
			j.from.replace(j.from.action(), len(j.from.tokens), b.flag, "=", strconv.Itoa(n+1))
		}
	}
}

type brancher struct {
	*unit
	flag  string
	jumps []jump
}

// land returns the statements that clear the flag for the jumps of one kind to a target.
func (b *brancher) land(target *stmt, word string) []*stmt {
	var out []*stmt
	for n, j := range b.jumps {
		if j.target == target && j.word == word {
			out = append(out, statement(target, "if (", b.flag, "==", strconv.Itoa(n+1), ")", b.flag, "= 0"))
		}
	}
	return out
}

// guard rewrites the statements directly inside a construct.
func (b *brancher) guard(construct *stmt) {
	open, pending := false, false // a guard is open; a jump may be under way
	for i := construct.index + 1; ; i++ {
		s := b.stmts[i]
		last := s == construct.end
		arm := s.kind == "else" || s.kind == "case"
		leaves := slices.ContainsFunc(b.jumps, func(j jump) bool { return j.from == s || s.holds(j.from) && j.escapes(s) })
		landings := b.land(s, "go")
		if open && (last || arm || len(landings) > 0) {
			s.insertBefore(statement(s, "end if"))
			open = false
		}
		if len(landings) > 0 {
			s.insertBefore(landings...)
			s.label, pending = "", true
		}
		if last {
			return
		}
		if pending = pending && !arm; pending && !open {
			s.insertBefore(statement(s, "if (", b.flag, "== 0) then"))
			open = true
		}
		after := s
		if s.end != nil {
			after, i = s.end, s.end.index
		}
		if leaves && open {
			after.insertAfter(statement(after, "end if"))
			open = false
		}
		pending = pending || leaves
		if s.end != nil {
			b.nested(s)
		}
	}
}

func (b *brancher) nested(s *stmt) {
	if exits := b.land(s, "exit"); len(exits) > 0 {
		s.end.insertAfter(exits...)
	}
	b.guard(s)
	if cycles := b.land(s, "cycle"); len(cycles) > 0 {
		s.end.insertBefore(cycles...)
	}
	if s.kind != "do" || !slices.ContainsFunc(b.jumps, func(j jump) bool { return s.holds(j.from) && j.stops(s) }) {
		return
	}
	prepare := b.holdCondition
	if s.isCountedDo() {
		prepare = b.countTrips
	}
	condition, advance := prepare(s)
	s.end.insertBefore(slices.Concat([]*stmt{statement(s.end, "if (", b.flag, "== 0) then")}, advance, []*stmt{statement(s.end, "end if")})...)
	s.set("do while (", b.flag, "== 0 .and. (", condition, "))")
}

// countTrips puts a counted loop in a BLOCK that sets its index and counts its iterations down. It
// returns the condition on which the loop goes on, and the statements that step it.
func (u *unit) countTrips(loop *stmt) (condition tokens, advance []*stmt) {
	c := loop.control()
	trips, step := u.freshName("trips"), u.freshName("step")
	declareAround(loop,
		statement(loop, "integer(8) ::", trips, ",", step),
		statement(loop, trips, "=", c.last),
		statement(loop, step, "=", c.step),
		statement(loop, c.variable, "=", c.first),
		statement(loop, trips, "= (", trips, "-", c.variable, "+", step, ") /", step))
	return code(trips, "> 0"), []*stmt{
		statement(loop.end, c.variable, "=", c.variable, "+", step),
		statement(loop.end, trips, "=", trips, "- 1"),
	}
}

// holdCondition is countTrips for a DO WHILE or an endless DO. After a jump the condition must not be evaluated again.
func (u *unit) holdCondition(loop *stmt) (condition tokens, advance []*stmt) {
	test, more := code(".true."), u.freshName("more")
	if start := loop.control().start; loop.is(start, "while") {
		test = loop.inside(start + 1)
	}
	declareAround(loop, statement(loop, "logical ::", more), statement(loop, more, "=", test))
	return code(more), []*stmt{statement(loop, more, "=", test)}
}
