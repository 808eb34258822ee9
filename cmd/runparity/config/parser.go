package config

// Parser is the parser that verify judges. Its paths start at the project's root.
type Parser struct {
	Command  string   `toml:"command"`
	Build    string   `toml:"build"`
	Before   string   `toml:"before"`
	Captures []string `toml:"captures"`
	Timeout  Duration `toml:"timeout"`
	Link     []string `toml:"link"`
	Key      string   `toml:"key"`
	Ignore   []string `toml:"ignore"`
}
