package source

import "slices"

// cufMappedArray gives a CUF kernel OpenACC's copy of a host array that a DATA region or a DECLARE
// directive has mapped. flang refuses the array unless HOST_DATA names it.
func cufMappedArray(u *unit) {
	for s := range u.each(cufKernel) {
		var mapped, wanted []tokens
		for region := s.within("acc data"); region != nil; region = region.within("acc data") {
			mapped = append(mapped, region.items(dataClauses...)...)
		}
		mapped = append(mapped, u.declared...)
		for _, array := range u.hostArrays(s) {
			same := func(item tokens) bool { return item.withoutSubscripts().equal(array) }
			if slices.ContainsFunc(mapped, same) && !s.usesDevice(array) {
				wanted = append(wanted, array)
			}
		}
		if wanted != nil {
			s.wrap([]*stmt{directive(s, "host_data use_device(", list(wanted), ")")}, directive(s, "end host_data"))
		}
	}
}
