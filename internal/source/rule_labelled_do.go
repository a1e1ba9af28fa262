package source

// labelledDo gives END DO to the labelled loops of offloaded code. flang refuses an END directive
// after such a loop, and later rules need a place to put statements at the end of one. So they do in
// CUDA Fortran's host code, where they may wrap the statement that ends a loop.
func labelledDo(u *unit) {
	wanted := map[*stmt]bool{} // by the statement that ends them, as loops can share it
	for s := range u.each("do") {
		if s.end == nil || s.control().label == "" {
			continue
		}
		if s.within(cufKernel, "acc loop") != nil || s.within(computeKinds...) != nil || u.CUDA && s.end.kind != "continue" && s.end.kind != "end" {
			wanted[s.end] = true
		}
	}
	for s := range u.each("go", "if") {
		u.cycleOuterLoop(s, wanted)
	}
	for s := range u.each("do") {
		if d := directiveOf(s); d != nil && s.label != "" { // a branch to the loop is one to its directive
			d.label, s.label = s.label, ""
			d.releaseLabel()
			s.touch()
		}
		if c := s.control(); wanted[s.end] && c.label != "" {
			s.replace(1, c.start)
			if s.end.kind != "end" || s.end.parent != s {
				s.end.insertAfter(statement(s.end, "end do", s.name))
			}
		}
	}
}

// cycleOuterLoop makes a CYCLE of a GO TO that leads from an outer loop to the CONTINUE that it shares with an inner
// one. Old programs mean that, and flang would jump into the inner loop.
func (u *unit) cycleOuterLoop(s *stmt, ends map[*stmt]bool) {
	action := s.action()
	if !s.is(action, "go") || !s.isNumber(action+2) {
		return
	}
	for loop := s.within("do"); loop != nil; loop = loop.within("do") {
		if !ends[loop.end] || loop.end.label != trimLabel(s.at(action+2)) {
			continue
		}
		if (loop.end.kind == "continue" || loop.end.kind == "end") && loop.end.parent != loop {
			if loop.name == "" {
				loop.name = u.freshName("loop")
			}
			s.replace(action, len(s.tokens), "cycle", loop.name)
		}
		return
	}
}
