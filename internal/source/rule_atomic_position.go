package source

// atomicPosition puts a CONTINUE before an ATOMIC directive, at the line and column of its statement. flang gives
// the operations of an atomic construct the position of the statement before it, which reports would then name.
func atomicPosition(u *unit) {
	for s := range u.each("acc atomic") {
		if s.index+1 < len(u.stmts) && u.stmts[s.index+1].kind == "=" {
			next := u.stmts[s.index+1]
			mark := statement(next, "continue")
			mark.tokens[0].place = next.tokens[0].place
			s.insertBefore(mark)
		}
	}
}
