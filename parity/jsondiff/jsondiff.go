// Package jsondiff compares JSON of any shape by its structure.
//
// It walks both values at once. Objects are paired by their keys. The items of arrays are paired by fields
// that tell them apart, which key.go looks for, or else by position. Each difference is named by its path.
package jsondiff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"runparity/adapters/jsonvalue"
)

// Kind says what happened at a path.
type Kind uint8

// Inserted also covers a value that was null or an empty string.
const (
	Replaced Kind = iota
	Inserted
	Removed
)

// Difference is one path at which two values differ.
type Difference struct {
	Kind          Kind
	Path          string // as in cases[id=a].took
	Before, After string // a string as it is, anything else as JSON
}

// Options say how to compare.
type Options struct {
	Key string // pairs the items of every array whose items all have it
	// Same may declare two different scalars equal. key is the last name in path.
	Same func(path, key, before, after string) bool
}

// Diff lists the differences between two values of package jsonvalue. The
// order of keys never counts, nor that of array items which have a key.
func Diff(before, after any, options Options) []Difference {
	d := differ{Options: options}
	d.values("", "", before, after)
	return d.found
}

type differ struct {
	Options
	found []Difference
}

func (d *differ) add(kind Kind, path, before, after string) {
	d.found = append(d.found, Difference{kind, cmp.Or(path, "."), before, after})
}

func (d *differ) values(path, key string, before, after any) {
	objectA, isObjectA := before.(map[string]any)
	objectB, isObjectB := after.(map[string]any)
	arrayA, isArrayA := before.([]any)
	arrayB, isArrayB := after.([]any)
	switch {
	case isObjectA && isObjectB, path == "" && (isObjectA && after == nil || isObjectB && before == nil):
		d.objects(path, objectA, objectB)
	case isArrayA && isArrayB:
		d.arrays(path, key, arrayA, arrayB)
	case isObjectA, isArrayA, isObjectB, isArrayB:
		d.replace(path, before, after)
	case before == after:
	case jsonvalue.Text(before) == jsonvalue.Text(after):
		d.add(Replaced, path, jsonvalue.Encode(before), jsonvalue.Encode(after))
	case d.Same == nil || !d.Same(path, key, jsonvalue.Text(before), jsonvalue.Text(after)):
		d.replace(path, before, after)
	}
}

func (d *differ) replace(path string, before, after any) {
	kind := Replaced
	if before == nil || before == "" {
		kind = Inserted
	}
	d.add(kind, path, jsonvalue.Text(before), jsonvalue.Text(after))
}

func (d *differ) objects(path string, before, after map[string]any) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		below := key
		if path != "" {
			below = path + "." + key
		}
		was, had := before[key]
		switch is, has := after[key]; {
		case !has:
			d.add(Removed, below, jsonvalue.Text(was), "")
		case !had:
			d.add(Inserted, below, "", jsonvalue.Text(is))
		default:
			d.values(below, key, was, is)
		}
	}
}

func (d *differ) arrays(path, key string, before, after []any) {
	fields := findKey(d.Key, before, after)
	// By position, an equal end is skipped, so that one item more or less does not shift all that follow.
	for len(fields) == 0 && len(before) != len(after) && endAlike(before, after) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	pathOf := func(i int, item any) string {
		id, _ := fields.of(item)
		return path + "[" + cmp.Or(id, strconv.Itoa(i)) + "]"
	}
	paths, waiting := make([]string, len(after)), make(map[string][]any, len(after))
	for i, item := range after {
		paths[i] = pathOf(i, item)
		waiting[paths[i]] = append(waiting[paths[i]], item)
	}
	for i, item := range before {
		if at := pathOf(i, item); len(waiting[at]) == 0 {
			d.add(Removed, at, jsonvalue.Text(item), "")
		} else {
			d.values(at, key, item, waiting[at][0])
			waiting[at] = waiting[at][1:]
		}
	}
	for _, at := range paths {
		for _, unpaired := range waiting[at] {
			d.add(Inserted, at, "", jsonvalue.Text(unpaired))
		}
		delete(waiting, at)
	}
}

func endAlike(a, b []any) bool {
	return len(a) > 0 && len(b) > 0 && jsonvalue.Encode(a[len(a)-1]) == jsonvalue.Encode(b[len(b)-1])
}
