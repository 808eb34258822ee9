package jsonvalue

import (
	"slices"
	"strconv"
	"strings"
)

// Path selects parts of a value: names joined by dots, with * for any name
// and [*], [2] or [id=a] for the items of an array. It may start at any
// depth unless it starts with "$" or ".", and may leave out the step into an array.
type Path struct {
	steps    []string // a step into an array keeps its "["
	anchored bool
}

// ParsePath reads a path, as users and jsondiff spell it.
func ParsePath(text string) Path {
	if strings.HasPrefix(text, "/") { // a JSON pointer
		return Path{strings.FieldsFunc(text, func(r rune) bool { return r == '/' }), true}
	}
	rest := strings.TrimPrefix(text, "$")
	path := Path{anchored: rest != text || strings.HasPrefix(rest, ".")}
	if strings.HasPrefix(rest, "..") || strings.HasPrefix(rest, "**.") {
		rest, path.anchored = rest[2:], false
	}
	for rest = strings.TrimLeft(rest, "."); rest != ""; rest = strings.TrimLeft(rest, ".") {
		var step string
		if rest[0] == '[' {
			step, rest, _ = strings.Cut(rest, "]")
		} else if end := strings.IndexAny(rest, ".["); end >= 0 {
			step, rest = rest[:end], rest[end:]
		} else {
			step, rest = rest, ""
		}
		path.steps = append(path.steps, step)
	}
	return path
}

// Remove returns the value without what the path selects. It may edit the value.
func (p Path) Remove(value any) any {
	if len(p.steps) == 0 {
		return value
	}
	value = remove(value, p.steps)
	if p.anchored {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			value[key] = p.Remove(child)
		}
	case []any:
		for i, child := range value {
			value[i] = p.Remove(child)
		}
	}
	return value
}

func remove(value any, steps []string) any {
	step, last := steps[0], len(steps) == 1
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			if selected := step == key || step == "*"; selected && last {
				delete(value, key)
			} else if selected {
				value[key] = remove(child, steps[1:])
			}
		}
	case []any:
		kept := value[:0]
		for i, item := range value {
			switch selected := selectsItem(step, i, item); {
			case selected && last:
			case selected:
				kept = append(kept, remove(item, steps[1:]))
			case step[0] == '[':
				kept = append(kept, item)
			default:
				kept = append(kept, remove(item, steps))
			}
		}
		return kept
	}
	return value
}

func selectsItem(step string, index int, item any) bool {
	selector := strings.TrimPrefix(step, "[")
	if field, id, keyed := strings.Cut(selector, "="); keyed {
		object, _ := item.(map[string]any)
		return Text(object[field]) == id
	}
	return slices.Contains([]string{"", "*", strconv.Itoa(index)}, selector)
}

// Last returns the name at which the path ends.
func (p Path) Last() string {
	if len(p.steps) == 0 {
		return ""
	}
	return p.steps[len(p.steps)-1]
}
