package plan

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"runparity/adapters/result"
	"runparity/fixtures/live"
)

func TestAnEmptySelectionStartsNothing(t *testing.T) {
	runsAll := Runner{Plan: func(context.Context, *Request) ([]Process, error) { return []Process{{}}, nil }}
	for _, request := range []*Request{
		{Files: []string{}}, {Tests: []*result.Test{}}, {Files: []string{"a"}, Tests: []*result.Test{}},
	} {
		if processes, err := runsAll.Processes(t.Context(), request); len(processes) > 0 || err != nil {
			t.Errorf("%+v: %+v, %v", request, processes, err)
		}
	}
}

func TestAFailedWriteFailsThePlan(t *testing.T) {
	installs := Runner{Plan: func(_ context.Context, request *Request) ([]Process, error) {
		return []Process{{Argv: []string{request.Install("reporter.js", nil)}}}, nil
	}}
	notAFolder := filepath.Join(live.Folder(t, map[string]string{"file": ""}), "file")
	for _, scratch := range []string{"", notAFolder} {
		if _, err := installs.Processes(t.Context(), &Request{Scratch: scratch}); err == nil {
			t.Errorf("no error in %q", scratch)
		}
	}
}

func TestVersionsAreComparedAsNumbers(t *testing.T) {
	for version, want := range map[string]bool{"1.8.2": true, "1.11": true, "2.0.0": true, "1.7.9": false, "": false} {
		if AtLeast(version, 1, 8) != want {
			t.Errorf("%q is at least 1.8: want %t", version, want)
		}
	}
}

func TestAManifestIsFoundUnderAnyOfItsNamesAndBehindALink(t *testing.T) {
	dir := live.Folder(t, map[string]string{"real/conftest.py": "", "pytest.ini": ""})
	for link, to := range map[string]string{"tests": "real", "go.mod": "pytest.ini"} {
		if err := os.Symlink(to, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	for pattern, want := range map[string]bool{
		"{,.}pytest.{ini,toml}": true, "{,tests/,test/}conftest.py": true, "go.mod": true, "./*.ini": true, "*.py": false,
	} {
		if Holds(dir, pattern) != want {
			t.Errorf("%s: want %t", pattern, want)
		}
	}
}
