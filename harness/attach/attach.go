// Package attach reaches a test runner at the moment that a wrapper starts it,
// be that npm, make or a shell script.
//
// The wrapper runs as typed, with a folder of shims first on its PATH; managers.go
// keeps them in reach where a program would hide them. A shim is a link to
// runparity's own program under a name such as node, pytest or go. It tells the
// runparity that made it how it was called, and then either becomes the real
// program, or starts what it is told to start in that program's place. Either way
// the process keeps the wrapper's limits, open files and process group.
package attach

// Start is how a wrapper called a program.
type Start struct {
	Argv           []string
	Dir            string
	Env            []string // all of it, as it would be with no shims
	Stdout, Stderr Stream
	Parent         string // the program that started it, where the system tells
}

// Stream tells where a file descriptor leads. Two that lead to the same place are equal.
type Stream struct {
	Device, Inode  uint64
	Terminal, File bool
}

// order is what runparity tells a shim. One field is set. With no order at all, the shim becomes the real program.
type order struct {
	Run   *process
	Print *output
	End   *ending
}

// reply is what a shim tells runparity about a process, after its Start. One field is set.
type reply struct {
	Printed *output
	Ended   *ending
}

type process struct {
	ID         int
	Argv, Env  []string
	Dir        string
	PTY, Split bool // Split keeps stderr apart
	Relayed    bool
}

type output struct {
	ID     int
	Stderr bool
	Data   []byte
}

// ending is a capture.Exit for gob, which would read a pointer to 0 as none.
type ending struct {
	ID, Code        int
	Signal, Failure string
}

type writerFunc func([]byte) error

func (write writerFunc) Write(data []byte) (int, error) { return len(data), write(data) }
