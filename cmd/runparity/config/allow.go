package config

// Allowance is an intended difference.
type Allowance struct {
	Reason string `toml:"reason"`
}
