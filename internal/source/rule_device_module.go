package source

import "slices"

// deviceModuleName is the module with the device functions that flang's own cudadevice lacks.
const deviceModuleName = "accord_cuda_device"

// passedOn is what that module takes from cudadevice, which flang offers by itself only to device procedures.
var passedOn = []string{"atomicadd", "atomicsub", "atomicmax", "atomicmin", "atomicinc", "atomicdec", "atomicexch", "atomiccas",
	"threadfence", "rsqrt"}

// deviceModule makes __shfl, ballot and their kin available without a USE, as they are with
// nvfortran, and the atomics in a CUF kernel too. A procedure gets just the names that it uses and that mean nothing else in it.
func deviceModule(u *unit) {
	if !u.CUDA {
		return
	}
	needed := map[*scope][]tokens{}
	for _, s := range u.stmts {
		if s.sentinel != "" || s.isSpecification() || !s.inDeviceCode() {
			continue
		}
		module := u.module(deviceModuleName)
		if module == nil {
			return
		}
		unit := s.scope.programUnit()
		for i, t := range s.tokens {
			if !s.isReference(i) || !s.is(i+1, "(") && !s.is(i-1, "call") || slices.ContainsFunc(needed[unit], code(t.word).equal) {
				continue
			}
			if supplied, _ := module.exported(t.word); (supplied != nil || !s.inDeviceProcedure() && s.is(i, passedOn...)) && s.scope.symbol(t.word) == nil {
				needed[unit] = append(needed[unit], code(t.word))
			}
		}
	}
	for _, sc := range u.scopes {
		if names := needed[sc]; names != nil && sc.opener != nil {
			sc.opener.insertAfter(statement(sc.opener, "use", deviceModuleName, ", only:", list(names)))
		}
	}
}
