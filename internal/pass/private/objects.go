package private

import (
	"slices"

	"accord/internal/analysis"
	"accord/internal/dialect/acc"
	"accord/internal/dialect/fir"
	"accord/internal/mlir"
	"accord/internal/pass"
)

// SupplyObjects brings to the device what the copies of derived types are made from: the descriptors of their types, and
// the original of a private copy whose members are allocated like the original's.
func SupplyObjects(c *pass.Context) {
	if !c.Options.SIMT() {
		return
	}
	for _, op := range c.Host.Op.Collect(append([]string{acc.LoopOp}, acc.Computes...)...) {
		for _, clause := range acc.PrivateClauses(op) {
			v := clause.Variable()
			if v.IsScalar() {
				continue
			}
			if fir.NeedsTypeDescriptor(v.Type) {
				nameTypes(c, op, v.Type)
			}
			if clause.Is(acc.PrivateOp) && !clause.Implicit() && (fir.OwnsAllocations(v.Type) || fir.IsHolder(v.Type) && !v.Declared()) {
				supplyOriginal(v, op)
			}
		}
	}
}

// nameTypes has a region name a type, and those that a polymorphic object may have, so that acc-implicit-declare finds them.
func nameTypes(c *pass.Context, op *mlir.Op, t mlir.Type) {
	if !fir.IsRecord(fir.Element(t)) {
		return
	}
	types := []mlir.Type{fir.Element(t)}
	if fir.IsPolymorphic(t) {
		for _, info := range analysis.Extensions(c.Host, t) {
			types = append(types, mlir.Type(info.Attr("type")))
		}
	}
	for _, t := range types {
		fir.Before(op.Body().Last).Value(fir.TypeDescOp, "!fir.tdesc<"+t+">", nil, mlir.Named("in_type", mlir.Attr(t)))
	}
}

// supplyOriginal makes v, or what holds it, firstprivate to the compute construct, unless that has it already. Beside a
// private clause of the construct, the new one only moves the data.
func supplyOriginal(v fir.Variable, op *mlir.Op) {
	construct := constructOf(op)
	if construct == nil {
		return
	}
	outer := analysis.PlaceOf(v.Value, construct).Variable
	if outer.DefinedIn(construct) || outer == v && !fir.OwnsAllocations(v.Type) ||
		slices.ContainsFunc(acc.Clauses(construct, acc.Data, acc.Firstprivates), func(clause acc.Clause) bool { return clause.Variable() == outer }) {
		return
	}
	clause := acc.AddImplicit(construct, acc.FirstprivateOp, "firstprivate", outer)
	if own, named := acc.Privatizer(construct, outer); named {
		clause.SetSegment(2, own.Bounds())
	}
	clause.SetAttr("implicit", "false") // a pointer's copy has its own target
}
