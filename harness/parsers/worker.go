package parsers

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"runparity/adapters/capture"
	"runparity/adapters/sys/proc"
)

// worker is an interpreter that runs our own program of its language, and answers one request at a time.
//
// A request is a line of JSON on its stdin, and then Size bytes. So is a reply, which starts with a random mark, since
// it shares a pipe with stderr: that way a complaint belongs to the call that made it.
type worker struct {
	requests *os.File
	replies  *bufio.Reader
	mark     string
	cancel   context.CancelFunc
	takes    string // how its parser wants a log: as text, bytes or a path
	lacks    []string

	ended chan struct{} // and then exit and err are set
	exit  capture.Exit
	err   error
}

type request struct {
	Do       string            `json:"do"` // list, load or parse
	File     string            `json:"file"`
	Name     string            `json:"name"`
	Export   string            `json:"export"`
	Checkout string            `json:"checkout"`
	Env      map[string]string `json:"env"`
	Size     int               `json:"size"`
}

type reply struct {
	Failure string   `json:"failure"` // with it, the body is a traceback
	Absent  bool     `json:"absent"`  // the file has no such function, but Names
	Names   []string `json:"names"`
	Takes   string   `json:"takes"`
	Lacks   []string `json:"lacks"` // the modules that the parser was loaded without
	Spent   bool     `json:"spent"` // the worker must get no further request
	Size    int      `json:"size"`

	body   []byte
	stderr string
	// died is set where no reply came, and then exit says why.
	died bool
	exit capture.Exit
}

// startWorker returns once the process has read its program. The worker outlasts ctx.
func startWorker(ctx context.Context, spec proc.Spec, program []byte) (*worker, reply, error) {
	theirs, requests, err := os.Pipe()
	if err != nil {
		return nil, reply{}, err
	}
	replies, output := io.Pipe()
	life, cancel := context.WithCancel(context.Background())
	w := &worker{
		requests: requests, replies: bufio.NewReader(replies), mark: "runparity-" + rand.Text(), ended: make(chan struct{}),
	}
	w.cancel = func() {
		cancel()
		_ = replies.Close()
	}
	spec.Argv, spec.Stdin, spec.Output = append(spec.Argv, w.mark), theirs, output
	go func() {
		w.exit, w.err = proc.Run(life, spec)
		_, _, _ = theirs.Close(), requests.Close(), output.Close()
		close(w.ended)
	}()
	greeting, err := w.exchange(ctx, program)
	return w, greeting, err
}

// stop ends the process, and all that it has started.
func (w *worker) stop() {
	w.cancel()
	<-w.ended
}

// ask stops the worker if ctx ends first, or if it is of no further use.
func (w *worker) ask(ctx context.Context, asked request, body []byte) (reply, error) {
	asked.Size = len(body)
	head, err := json.Marshal(asked, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return reply{}, err
	}
	return w.exchange(ctx, append(head, '\n'), body)
}

func (w *worker) exchange(ctx context.Context, parts ...[]byte) (reply, error) {
	keep := context.AfterFunc(ctx, w.cancel)
	for _, part := range parts {
		_, _ = w.requests.Write(part) // if it has died, reading tells how
	}
	var stderr bothEnds
	got, err := w.receive(&stderr)
	cancelled := !keep()
	got.stderr = stderr.String()
	got.Spent = got.Spent || cancelled || err != nil
	if got.Spent {
		w.stop()
	}
	switch {
	case err == nil, errors.Is(err, errTooLong):
		return got, err
	case cancelled:
		got.exit.TimedOut = errors.Is(ctx.Err(), context.DeadlineExceeded)
		got.died, got.exit.Interrupted = true, !got.exit.TimedOut
		return got, nil
	default:
		got.died, got.exit = true, w.exit
		return got, w.err
	}
}

func (w *worker) receive(stderr io.Writer) (got reply, err error) {
	for {
		start, _ := w.replies.Peek(len(w.mark))
		if string(start) == w.mark {
			break
		}
		line, err := w.replies.ReadSlice('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			_, _ = stderr.Write(line)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return got, err
		}
	}
	head, err := w.replies.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(head[len(w.mark):], &got, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return got, err
	}
	if got.Size > maxOutput {
		return got, errTooLong
	}
	got.body = make([]byte, got.Size)
	_, err = io.ReadFull(w.replies, got.body)
	return got, err
}
