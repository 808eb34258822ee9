//go:build !unix

package cleanup

// watcher does nothing here, so only an orderly end or Ctrl-C clears up.
type watcher struct{}

func (*watcher) start()                  {}
func (*watcher) tell(int, int, leftover) {}
func (*watcher) finish()                 {}
