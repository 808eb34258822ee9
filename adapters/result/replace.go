package result

import (
	"hash/maphash"
	"slices"
)

// reruns maps each run that a later one repeats to that later run. A complete
// run repeats an earlier one whose tests it all names again, and a bare summary
// repeats the bare summary before it. All other runs add up, so that an early
// red package is never hidden by a later green one.
func reruns(runs []*run) map[*run]*run {
	if len(runs) < 2 {
		return nil
	}
	index := runIndex{seed: maphash.MakeSeed(), anchored: map[uint64][]*run{}, replaced: map[*run]*run{}}
	lastBare := map[string]*run{}
	for _, later := range runs {
		switch {
		case later.ending.Part:
		case later.bare():
			if earlier := lastBare[later.source.Stream]; earlier != nil && mayReplace(later, earlier) {
				index.replaced[earlier] = later
			}
			lastBare[later.source.Stream] = later
		case len(later.tests) > 0:
			index.add(later)
		}
	}
	return index.replaced
}

func mayReplace(later, earlier *run) bool {
	return later.ending.Complete && later.source.Stream == earlier.source.Stream &&
		compatible(later.pkg, earlier.pkg) && compatible(later.ending.Scope, earlier.ending.Scope)
}

// compatible reports whether two labels could be the same: an empty one is unknown.
func compatible(a, b string) bool { return a == "" || b == "" || a == b }

// maxRivals bounds the runs filed under one test, so that time stays linear.
// An older one is never replaced, and adds up; docs/verdicts.md says so.
const maxRivals = 100

// runIndex files each run under one of its tests. Only a run that names that
// test can replace it, which keeps thousands of packages from being compared in pairs.
type runIndex struct {
	seed     maphash.Seed
	anchored map[uint64][]*run
	replaced map[*run]*run
}

func (x *runIndex) add(later *run) {
	var named map[uint64][]string
	visited := map[uint64]bool{}
	anchor := x.hash(later.tests[0])
	for _, test := range later.tests {
		key := x.hash(test)
		if len(x.anchored[key]) > 0 && !visited[key] {
			visited[key] = true
			if named == nil {
				named = x.filesByTest(later)
			}
			x.anchored[key] = slices.DeleteFunc(x.anchored[key], func(earlier *run) bool {
				if !mayReplace(later, earlier) || !x.namesAll(named, earlier) {
					return false
				}
				x.replaced[earlier] = later
				return true
			})
		}
		if len(x.anchored[key]) < len(x.anchored[anchor]) {
			anchor = key
		}
	}
	rivals := x.anchored[anchor]
	x.anchored[anchor] = append(rivals[max(0, len(rivals)+1-maxRivals):], later)
}

// filesByTest lists the file of each namesake, sorted.
func (x *runIndex) filesByTest(r *run) map[uint64][]string {
	files := make(map[uint64][]string, len(r.tests))
	for _, test := range r.tests {
		key := x.hash(test)
		files[key] = append(files[key], test.File)
	}
	for _, namesakes := range files {
		slices.Sort(namesakes)
	}
	return files
}

func (x *runIndex) namesAll(named map[uint64][]string, earlier *run) bool {
	used := map[uint64]int{}
	for _, test := range earlier.tests {
		key := x.hash(test)
		used[key]++
		// A nameless point proves nothing about which test it was.
		if test.Name == "" && test.Status == Failed || used[key] > len(named[key]) || !holdsFile(named[key], test.File) {
			return false
		}
	}
	return true
}

func holdsFile(sorted []string, file string) bool {
	_, found := slices.BinarySearch(sorted, file)
	return found || slices.ContainsFunc(sorted, func(other string) bool { return filesAgree(other, file) })
}

// hash stands for a test's Key, which would take more memory to keep.
func (x *runIndex) hash(test *Test) uint64 { return maphash.String(x.seed, test.Key()) }
