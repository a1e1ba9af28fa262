package kernel

import (
	"accord/internal/analysis"
	"accord/internal/dialect/fir"
	"accord/internal/dialect/std"
	"accord/internal/mlir"
)

// useDeviceTypes gives the device's type descriptor to each polymorphic component that a function loads. Under
// -gpu=managed nothing attaches it, so it names the host's. A type that this file does not know matches no guard.
func (e *extractor) useDeviceTypes(function *mlir.Op) {
	if !e.c.Options.Managed || !function.Is(std.FuncOp) {
		return
	}
	for _, load := range function.Collect(fir.LoadOp) {
		box := load.Result()
		if !fir.IsPolymorphic(box.Type) || !fir.IsMember(load.Operands[0].Def) || typeUser(box) == nil {
			continue
		}
		uses, b := append([]mlir.Use{}, box.Uses()...), fir.After(load)
		own, word := b.Spill(box), fir.DescriptorWords(box.Type)-2
		found := b.LoadWord(own, word, fir.I64)
		for _, t := range e.typesOf(box.Type) {
			if global := e.host[analysis.TypeDescriptor(t, e.host)]; global != nil {
				twin := b.Convert(b.AddressOf(global.Symbol(), mlir.Type(global.Attr("type"))), fir.I64)
				found = b.Select(b.Compare(fir.EQ, found, b.Load(b.AddressOf(e.hostAddress("accord_type_", global), fir.I64))), twin, found)
			}
		}
		b.StoreWord(found, own, word)
		patched := b.Load(own)
		for _, use := range uses {
			use.Op.SetOperand(use.Index, patched)
		}
	}
}

// typesOf lists the derived types of this file that a polymorphic value may have.
func (e *extractor) typesOf(t mlir.Type) (types []mlir.Type) {
	infos := e.c.Host.Op.Collect(fir.TypeInfoOp)
	if fir.IsRecord(fir.Element(t)) {
		infos = analysis.Extensions(e.c.Host, t)
	}
	for _, info := range infos {
		types = append(types, mlir.Type(info.Attr("type")))
	}
	return types
}
