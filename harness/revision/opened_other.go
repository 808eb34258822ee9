//go:build !linux

package revision

// Opened calls run. Only Linux tells which files of the checkout were opened meanwhile.
func (*Export) Opened(_ []string, run func() error) ([]string, error) { return nil, run() }
