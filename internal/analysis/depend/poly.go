package depend

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// atom numbers an integer that is not taken apart further: a loop's index, or any other value.
type atom rune

// monomial is a product of atoms, held as a sorted string of them. The empty one is 1.
type monomial string

// poly is a sum of monomials with coefficients that are never 0. Subscripts need products, as in
// `i + (j-1)*n`. A poly is not changed once it is made.
type poly map[monomial]int64

func constant(n int64) poly { return poly{}.plusScaled(poly{"": 1}, n) }

func single(a atom) poly { return poly{monomial(rune(a)): 1} }

func (p poly) plusScaled(q poly, factor int64) poly {
	sum := poly{}
	maps.Copy(sum, p)
	for m, n := range q {
		if sum[m] += n * factor; sum[m] == 0 {
			delete(sum, m)
		}
	}
	return sum
}

func (p poly) plus(q poly) poly  { return p.plusScaled(q, 1) }
func (p poly) minus(q poly) poly { return p.plusScaled(q, -1) }
func (p poly) negated() poly     { return poly{}.minus(p) }

func (p poly) times(q poly) poly {
	product := poly{}
	for m, x := range p {
		for n, y := range q {
			atoms := []rune(m + n)
			slices.Sort(atoms)
			product = product.plusScaled(poly{monomial(atoms): x}, y)
		}
	}
	return product
}

// constant is p's value, if it has no atoms.
func (p poly) constant() (int64, bool) {
	n, has := p[""]
	return n, len(p) == 0 || len(p) == 1 && has
}

// atoms lists p's atoms in rising order.
func (p poly) atoms() []atom {
	var atoms []atom
	for m := range p {
		for _, a := range m {
			atoms = append(atoms, atom(a))
		}
	}
	slices.Sort(atoms)
	return slices.Compact(atoms)
}

// linear writes p as factor*a + rest, where a occurs in neither.
func (p poly) linear(a atom) (factor, rest poly, ok bool) {
	factor, rest = poly{}, poly{}
	for m, n := range p {
		before, after, found := strings.Cut(string(m), string(rune(a)))
		if !found {
			rest[m] = n
		} else if strings.ContainsRune(after, rune(a)) {
			return nil, nil, false
		} else {
			factor[monomial(before+after)] = n
		}
	}
	return factor, rest, true
}

// substitute replaces every atom.
func (p poly) substitute(with func(atom) poly) poly {
	sum := poly{}
	for m, n := range p {
		term := constant(n)
		for _, a := range m {
			term = term.times(with(atom(a)))
		}
		sum = sum.plus(term)
	}
	return sum
}

// key is the same text for equal polynomials.
func (p poly) key() string {
	var text []byte
	for _, m := range slices.Sorted(maps.Keys(p)) {
		text = strconv.AppendInt(strconv.AppendQuote(text, string(m)), p[m], 10)
	}
	return "{" + string(text) + "}"
}

// neverZero is the GCD test: all terms but the constant have a common factor that it lacks.
func (p poly) neverZero() bool {
	var divisor int64
	for m, n := range p {
		if m != "" {
			divisor = gcd(divisor, n)
		}
	}
	return p[""] != 0 && (divisor == 0 || p[""]%divisor != 0)
}
