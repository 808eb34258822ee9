package external

import (
	"maps"
	"slices"
	"strings"
)

// object is a JSON object whose keys are taken as they are understood, so
// that what is left can be compared by its structure.
type object struct {
	left map[string]any
	keys map[string]string // by plainKey
}

func objectOf(value any) (object, bool) {
	fields, ok := value.(map[string]any)
	o := object{maps.Clone(fields), make(map[string]string, len(fields))}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		o.keys[plainKey(key)] = key
	}
	return o, ok
}

// take removes the first of the named fields that read accepts, and any before it that are null.
func (o object) take(names string, read func(any) bool) bool {
	for name := range strings.FieldsSeq(names) {
		key, known := o.keys[name]
		value, present := o.left[key]
		if known && present && (value == nil || read(value)) {
			delete(o.left, key)
			if value != nil {
				return true
			}
		}
	}
	return false
}

// peek is take, but leaves the field in place.
func (o object) peek(names string, read func(any) bool) {
	for name := range strings.FieldsSeq(names) {
		if key, known := o.keys[name]; known && read(o.left[key]) {
			return
		}
	}
}

// drop removes all of the named fields that hold no object or array.
func (o object) drop(names string) {
	for name := range strings.FieldsSeq(names) {
		o.take(name, isScalar)
	}
}

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	default:
		return true
	}
}

// into accepts a value of one type.
func into[T any](target *T) func(any) bool {
	return func(value any) bool {
		typed, ok := value.(T)
		if ok {
			*target = typed
		}
		return ok
	}
}
