package runners

import (
	"strings"
	"testing"

	"runparity/fixtures/live"
)

func TestLaunchersAreSeenThrough(t *testing.T) {
	dir := t.TempDir()
	manifest := "\ufeff" + `{"scripts": {"test": "jest --ci", "unit": "TZ=UTC mocha 'a b'", "both": "tsc && jest", "prelint": "x", "lint": "jest"}}`
	live.Write(t, dir, "package.json", manifest)
	for typed, want := range map[string]struct{ program, withFlag string }{
		"/opt/bin/pytest -q":                         {"pytest", "/opt/bin/pytest -q --added"},
		"python3.12 -X dev -m pytest -m slow":        {"pytest", "python3.12 -X dev -m pytest -m slow --added"},
		"uv run --with rich python -m pytest":        {"pytest", "uv run --with rich python -m pytest --added"},
		"python script.py -m pytest":                 {"python", "python script.py -m pytest --added"},
		"npx --yes jest@30 a":                        {"jest", "npx --yes jest@30 a --added"},
		"bundle exec rspec":                          {"rspec", "bundle exec rspec --added"},
		"env A=1 node --test node_modules/x.js":      {"node", "node --test node_modules/x.js --added"},
		"node --expose-gc node_modules/jest/jest.js": {"jest", "node --expose-gc node_modules/jest/jest.js --added"},
		"npm test":      {"jest", "npm test -- --added"},
		"npm test -- a": {"jest", "npm test -- a --added"},
		"yarn test":     {"jest", "yarn test --added"},
		"npm run unit":  {"mocha", "mocha a b --added"},
		"npm run both":  {"npm", "npm run both --added"},
		"npm run lint":  {"npm", "npm run lint --added"},
		"npx":           {"npx", "npx --added"},
	} {
		command := unwrap(strings.Fields(typed), dir, nil)
		got := strings.Join(command.With(append(command.Args, "--added")...), " ")
		if command.Program != want.program || got != want.withFlag {
			t.Errorf("%s: program %q, runs %q", typed, command.Program, got)
		}
	}
}
