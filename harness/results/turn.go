package results

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"runparity/adapters/sys/disk"
	"runparity/adapters/sys/target"
)

// turnsVariable lists the folders whose turn the runs above us have. To wait for one would be to wait for ever.
const turnsVariable = "RUNPARITY_RESULTS_TURNS"

const turnPause = 50 * time.Millisecond

// turns holds the folders that have a run of this process, since not every file system has locks.
var turns sync.Map

// TakeTurn waits until no other run looks for reports in the suite's folder, or until ctx ends.
// The command must be given the variable. waiting is called before each pause.
func (s *Search) TakeTurn(ctx context.Context, waiting func()) (variable string, done func()) {
	dir := disk.RealPath(s.dir)
	above := filepath.SplitList(os.Getenv(turnsVariable))
	variable = turnsVariable + "=" + strings.Join(append(above, dir), string(filepath.ListSeparator))
	for ctx.Err() == nil {
		if done := tryTurn(dir, slices.Contains(above, dir)); done != nil {
			return variable, done
		}
		waiting()
		select {
		case <-time.After(turnPause):
		case <-ctx.Done():
		}
	}
	return variable, func() {}
}

// tryTurn locks the folder itself, which leaves nothing in it. It returns nil if another has the turn.
func tryTurn(dir string, inherited bool) (done func()) {
	if _, taken := turns.LoadOrStore(dir, true); taken {
		return nil
	}
	folder, err := os.Open(dir)
	done = func() {
		_ = folder.Close() // which a nil file allows
		turns.Delete(dir)
	}
	if err == nil && !inherited && !target.Lock(folder) {
		done()
		return nil
	}
	return done
}
