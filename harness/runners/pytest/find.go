package pytest

import (
	"os/exec"
	"path/filepath"
	"slices"

	"runparity/harness/runners/plan"
)

func find(dir string) []string {
	if !usesPytest(dir) {
		return nil
	}
	for _, manager := range [...]struct{ lock, program string }{
		{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile.lock", "pipenv"},
	} {
		if _, err := exec.LookPath(manager.program); err == nil && plan.Exists(dir, manager.lock) {
			return []string{manager.program, "run", "pytest"}
		}
	}
	for _, program := range [...]string{".venv/bin/pytest", "venv/bin/pytest", ".venv/Scripts/pytest.exe"} {
		if plan.Exists(dir, program) {
			return []string{filepath.FromSlash(program)}
		}
	}
	return []string{"pytest"}
}

func usesPytest(dir string) bool {
	if plan.Exists(dir, "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py") {
		return true
	}
	manifests, _ := plan.Glob(dir, "{pyproject.toml,tox.ini,setup.cfg,setup.py,Pipfile,*requirements*.txt}", "requirements/*.txt")
	return slices.ContainsFunc(manifests, func(name string) bool { return plan.Mentions(dir, name, "pytest") })
}
