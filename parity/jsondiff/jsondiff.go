// Package jsondiff compares JSON of any shape by its structure.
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
	case isObjectA || isArrayA || isObjectB || isArrayB:
		d.replace(path, before, after)
	case before == after:
	default:
		was, is := jsonvalue.Text(before), jsonvalue.Text(after)
		if was == is {
			d.add(Replaced, path, jsonvalue.Encode(before), jsonvalue.Encode(after))
		} else if d.Same == nil || !d.Same(path, key, was, is) {
			d.replace(path, before, after)
		}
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
	if len(fields) == 0 {
		d.inOrder(path, key, before, after)
		return
	}
	id := func(item any) string { text, _ := fields.of(item); return text }
	at := func(item any) string { return path + "[" + id(item) + "]" }
	waiting := map[string][]any{}
	for _, item := range after {
		waiting[id(item)] = append(waiting[id(item)], item)
	}
	for _, item := range before {
		if queue := waiting[id(item)]; len(queue) == 0 {
			d.add(Removed, at(item), jsonvalue.Text(item), "")
		} else {
			waiting[id(item)] = queue[1:]
			d.values(at(item), key, item, queue[0])
		}
	}
	for _, item := range after {
		for _, unpaired := range waiting[id(item)] {
			d.add(Inserted, at(unpaired), "", jsonvalue.Text(unpaired))
		}
		delete(waiting, id(item))
	}
}

// inOrder skips an equal end, so that one item more or less does not shift all that follow.
func (d *differ) inOrder(path, key string, before, after []any) {
	for len(before) != len(after) && len(before) > 0 && len(after) > 0 &&
		jsonvalue.Encode(before[len(before)-1]) == jsonvalue.Encode(after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	for i := range max(len(before), len(after)) {
		switch at := path + "[" + strconv.Itoa(i) + "]"; {
		case i >= len(after):
			d.add(Removed, at, jsonvalue.Text(before[i]), "")
		case i >= len(before):
			d.add(Inserted, at, "", jsonvalue.Text(after[i]))
		default:
			d.values(at, key, before[i], after[i])
		}
	}
}
