// Package measure is the harness that every benchmark area shares. An area is a main package beside it:
//
//	func main() {
//		measure.Main(func(r *measure.Report) {
//			s := measure.Funcs(ours, theirs)
//			r.Compare("gated call", s[0].Time, "Eino", s[1].Time, 2)
//			r.AtMost("gated call, allocations", s[0].Allocs, measure.Count(0))
//		})
//	}
//
// Contenders take turns and each figure is a median, so a busy machine slows them alike.
// A benchmark that cannot be set up has nothing to report, so failures end the area through Must and Check.
package measure
