package config

// Parser is the parser that verify judges.
type Parser struct {
	Command string `toml:"command"`
}
