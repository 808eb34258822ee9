package attach

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"runparity/adapters/sys/cleanup"
	"runparity/harness/runners"
)

const (
	folderPrefix = "runparity-shims-"
	socketName   = ".socket"
	pathName     = ".path" // holds the PATH that the shims stand before
	// A socket's path has about 100 bytes, of which the folder and the socket's name take 36.
	maxTempDir = 64
)

func hasShim(name string) bool { return runners.Programs.MatchString(name) || managers[name] != "" }

// Shims is a folder of shims, and the socket at which they ask.
type Shims struct {
	folder   string
	listener net.Listener
	serving  sync.WaitGroup
	hangUp   context.CancelFunc // on every shim that is still there
}

// Open makes a shim for each program on path that can be a runner. A program that is
// missing gets none, so that a script which looks for it sees the truth.
// handle is called for each start of one, on a goroutine of its own.
func Open(path string, handle func(*Shim)) (*Shims, error) {
	parent := os.TempDir()
	if len(parent) > maxTempDir {
		parent = "/tmp"
	}
	folder, err := cleanup.TempDirIn(parent, folderPrefix)
	shims := &Shims{folder: folder}
	if err == nil {
		err = shims.link(path)
	}
	if err == nil {
		shims.listener, err = net.Listen("unix", filepath.Join(folder, socketName))
	}
	if err != nil {
		cleanup.Remove(folder)
		return nil, fmt.Errorf("cannot make the shims that find a runner (set TMPDIR to a writable folder): %w", err)
	}
	ctx, hangUp := context.WithCancel(context.Background())
	shims.hangUp = hangUp
	shims.serving.Go(func() { shims.accept(ctx, handle) })
	return shims, nil
}

func (s *Shims) link(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	names := []string{anyProgram}
	for _, dir := range filepath.SplitList(path) {
		entries, _ := os.ReadDir(dir) // PATH may name a folder that is not there
		for _, entry := range entries {
			if hasShim(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := os.Symlink(self, filepath.Join(s.folder, name)); err != nil {
			return err
		}
	}
	write := func(name, text string) error { return os.WriteFile(filepath.Join(s.folder, name), []byte(text), 0o600) }
	return errors.Join(write(pathName, path), write(yarnPreloadName, yarnPreload))
}

func (s *Shims) accept(ctx context.Context, handle func(*Shim)) {
	for {
		connection, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.serving.Go(func() {
			stop := context.AfterFunc(ctx, func() { _ = connection.Close() })
			defer stop()
			serve(connection, handle)
		})
	}
}

// Before returns a PATH with the shims first.
func (s *Shims) Before(path string) string { return s.folder + string(os.PathListSeparator) + path }

// Close ends the runners that the wrapper left behind, and waits for every call to be handled.
func (s *Shims) Close() {
	_ = s.listener.Close()
	s.hangUp()
	s.serving.Wait()
	cleanup.Remove(s.folder)
}

func isShimFolder(dir string) bool { return strings.HasPrefix(filepath.Base(dir), folderPrefix) }

func withoutShims(path string) string {
	return strings.Join(slices.DeleteFunc(filepath.SplitList(path), isShimFolder), string(os.PathListSeparator))
}
