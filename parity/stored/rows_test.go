package stored

import (
	"testing"

	"runparity/adapters/result"
)

func TestAMatrixShowsAWholeRunBeforeARerunThatIsAsBad(t *testing.T) {
	var whole, rerun ListedRun
	whole.ID, whole.Verdict = 2, result.VerdictFailed
	rerun.ID, rerun.Verdict, rerun.Partial = 1, result.VerdictFailed, true
	if got := (row{whole, rerun}).worst().ID; got != whole.ID {
		t.Errorf("run %d stands for the row", got)
	}
}

func TestAListCutsNoWordOfACommand(t *testing.T) {
	command := []string{"pytest", "-v", "tests/test_shop.py", "--token=hunter2-hunter2-hunter2"}
	if got := shortCommand(command); got != "pytest -v tests/test_shop.py …" {
		t.Errorf("got %q", got)
	}
}
