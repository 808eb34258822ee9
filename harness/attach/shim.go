package attach

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"sync"

	"runparity/adapters/capture"
	"runparity/adapters/sys/proc"
)

// Shim is one that a wrapper has started, and that waits for orders. Without an End, it becomes the real program.
type Shim struct {
	Start
	orders *gob.Encoder
	ended  bool
	gone   chan struct{} // closed when the shim is

	lock    sync.Mutex
	running []*running
}

type running struct {
	spec    proc.Spec
	ended   chan ending
	failure error // of writing its output
}

// serve gives a shim to handle, and then hangs up.
func serve(connection io.ReadWriteCloser, handle func(*Shim)) {
	defer connection.Close()
	decoder := gob.NewDecoder(connection)
	shim := &Shim{orders: gob.NewEncoder(connection), gone: make(chan struct{})}
	if decoder.Decode(&shim.Start) != nil {
		return
	}
	go shim.listen(decoder)
	handle(shim)
	if shim.ended {
		<-shim.gone
	}
}

func (s *Shim) listen(decoder *gob.Decoder) {
	defer close(s.gone)
	for {
		var next reply
		if decoder.Decode(&next) != nil {
			return
		}
		if next.Ended != nil {
			s.process(next.Ended.ID).ended <- *next.Ended
			continue
		}
		from := s.process(next.Printed.ID)
		to := from.spec.Output
		if next.Printed.Stderr {
			to = from.spec.Stderr
		}
		_, err := to.Write(next.Printed.Data)
		from.failure = cmp.Or(from.failure, err)
	}
}

func (s *Shim) process(id int) *running {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.running[id]
}

// Run is proc.Run in the shim. Only the end of the wrapper stops a process that has started.
func (s *Shim) Run(ctx context.Context, spec proc.Spec) (capture.Exit, error) {
	if ctx.Err() != nil {
		return capture.Exit{Interrupted: true}, nil
	}
	started := &running{spec: spec, ended: make(chan ending, 1)}
	s.lock.Lock()
	id := len(s.running)
	s.running = append(s.running, started)
	s.lock.Unlock()
	_ = s.orders.Encode(order{Run: &process{ // a shim that cannot be told is gone
		ID: id, Argv: spec.Argv, Env: proc.Environ(spec.Env), Dir: spec.Dir,
		PTY: spec.PTY, Split: spec.Stderr != nil, Relayed: spec.Relayed,
	}})
	select {
	case ended := <-started.ended:
		if ended.Failure != "" {
			return capture.Exit{}, errors.New(ended.Failure)
		}
		return capture.Exit{Code: &ended.Code, Signal: ended.Signal}, started.failure
	case <-s.gone:
		return capture.Exit{Interrupted: true}, started.failure
	}
}

// Printer writes to the shim's stdout or stderr, wherever the wrapper has led it.
func (s *Shim) Printer(stderr bool) io.Writer {
	return writerFunc(func(data []byte) error {
		_ = s.orders.Encode(order{Print: &output{Stderr: stderr, Data: data}}) // Run tells of a shim that is gone
		return nil
	})
}

// End has the shim end as its runner did.
func (s *Shim) End(exit capture.Exit) {
	s.ended = true
	_ = s.orders.Encode(order{End: &ending{Code: *cmp.Or(exit.Code, new(1)), Signal: exit.Signal}})
}
