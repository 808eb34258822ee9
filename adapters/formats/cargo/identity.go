package cargo

import "strings"

// TargetOf returns the suite of a Rust test: the name of its target, spelled
// as in the test binary's file name, which is all that cargo test shows.
// It takes that name or nextest's binary id: shop, shop::cart, shop::bin/till.
func TargetOf(binary string) string {
	return strings.ReplaceAll(binary[strings.LastIndexAny(binary, ":/")+1:], "-", "_")
}
