package xmlscan

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

type tokenKind uint8

const (
	openTag tokenKind = iota
	emptyTag
	closeTag
	comment
	declaration // <?xml ...?>
)

// Token is an element's first tag, or a comment, which has no name.
type Token struct {
	kind       tokenKind
	Name       string
	Attributes Attributes // valid until the next token is read
	Comment    string
}

type attribute struct{ name, value string }

// Attributes is those of one tag.
type Attributes []attribute

// Get returns an attribute's value, which is empty if it is missing.
func (a Attributes) Get(name string) string {
	for i := range a {
		if a[i].name == name {
			return a[i].value
		}
	}
	return ""
}

// Has tells an empty attribute from a missing one.
func (a Attributes) Has(name string) bool {
	return slices.ContainsFunc(a, func(one attribute) bool { return one.name == name })
}

// Count adds up the attributes of these names.
func (a Attributes) Count(names ...string) (sum int) {
	for _, name := range names {
		sum += Count(a.Get(name))
	}
	return sum
}

// Count reads a whole number. What is none counts nothing.
func Count(text string) int {
	if text == "" {
		return 0
	}
	whole, _, _ := strings.Cut(strings.TrimSpace(text), ".")
	value, _ := strconv.ParseInt(whole, 10, 32) // a larger one is capped, so that sums cannot overflow
	return int(max(value, 0))
}

// Seconds reads a duration. Old versions of Surefire write 1,234.5, and some locales 0,012.
func Seconds(text string) (duration time.Duration, stated bool) {
	comma := "."
	if strings.Contains(text, ".") {
		comma = ""
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", comma), 64)
	value *= float64(time.Second)
	return time.Duration(math.Round(value)), err == nil && value >= 0 && value < math.MaxInt64
}
