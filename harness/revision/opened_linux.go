package revision

import (
	"encoding/binary"
	"path/filepath"
	"syscall"
)

// Opened calls run, and returns those of the named files of the checkout that were opened meanwhile.
// Where the system has no watch to spare, it sees none.
func (e *Export) Opened(names []string, run func() error) ([]string, error) {
	watcher, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	if err != nil {
		return nil, run()
	}
	defer syscall.Close(watcher)
	const firstOpen = syscall.IN_OPEN | syscall.IN_ONESHOT | syscall.IN_DONT_FOLLOW
	watched := map[uint32]string{}
	for _, name := range names {
		if id, err := syscall.InotifyAddWatch(watcher, filepath.Join(e.source.Root, name), firstOpen); err == nil {
			watched[uint32(id)] = name
		}
	}
	if err := run(); err != nil {
		return nil, err
	}
	var opened []string
	events := make([]byte, 4<<10)
	for {
		n, err := syscall.Read(watcher, events)
		if err != nil || n == 0 {
			return opened, nil
		}
		// An event holds its watch, its mask, a cookie, and the length of a name that follows.
		for rest := events[:n]; len(rest) > 0; {
			id, mask := binary.NativeEndian.Uint32(rest), binary.NativeEndian.Uint32(rest[4:])
			if mask&syscall.IN_OPEN != 0 {
				opened = append(opened, watched[id])
			}
			rest = rest[syscall.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[12:]):]
		}
	}
}
