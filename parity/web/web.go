// Package web serves a project's history, and what runs in it now, to a browser.
//
// Each page is a function from a request to a view.Document, which is drawn as a saved page is, but with its links.
// A request only reads. It holds the history while its page is made, and never while that is sent.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"runparity/adapters/sys/memory"
	"runparity/harness"
	"runparity/parity/compare"
)

// Options say where to listen, and what the pages need to know of the project.
type Options struct {
	Listen string // HOST:PORT; empty for a free port on loopback
	// Quarantine is asked for each overview, since runparity.toml may change meanwhile.
	Quarantine func() (*compare.AllowList, error)
	// Allowed is asked likewise for each comparison, and has the entries that apply to diff.
	Allowed  func() (*compare.AllowList, error)
	HasSuite bool   // as in digest.Options
	Follow   string // a file of check-events; may be empty
}

// site answers the requests of one server.
type site struct {
	Options
	session  *harness.Session
	token    string
	followed *followedFile // may be nil
	// SQLite lets a process that reads already start further reads, past a writer that waits. So they take turns.
	reading sync.Mutex
	indexes logIndexes // used only while reading is held
}

// Serve prints the site's address, and answers until ctx ends.
func Serve(ctx context.Context, session *harness.Session, options Options) error {
	if err := session.CheckStorage(); err != nil {
		return err
	}
	s := &site{Options: options, session: session, token: rand.Text()}
	if err := s.follow(ctx); err != nil {
		return err
	}
	listener, err := listen(options.Listen)
	if err != nil {
		return err
	}
	memory.MakeRoom(roomForPages)
	server := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	bound := listener.Addr().(*net.TCPAddr)
	host := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host = loopback
	}
	fmt.Fprintf(session.Stdout, "http://%s/%s/\n", net.JoinHostPort(host, fmt.Sprint(bound.Port)), s.token)
	session.Say("serving %s to whoever has that address; Ctrl-C ends it", session.HistoryPath())
	if !bound.IP.IsLoopback() {
		session.Say("other machines can connect, and plain HTTP shows the address and the pages to the network")
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

const (
	loopback     = "127.0.0.1"
	roomForPages = 64 << 20
)

// listen keeps to loopback unless a host is named.
func listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(cmp.Or(address, ":0"))
	if err != nil {
		return nil, fmt.Errorf("--listen %q is no address: write HOST:PORT, or :PORT for loopback", address)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, loopback), port))
	if err != nil {
		return nil, fmt.Errorf("%w: name another address with --listen, or leave it out for a free port", err)
	}
	return listener, nil
}
