package web

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// admit returns the name of the page that a request may have.
// The token is in the path, since a browser would give a cookie to every other server on this host.
func (s *site) admit(r *http.Request) (string, error) {
	token, name, hasName := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !s.isOwnHost(r) || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
		return "", errNotAdmitted
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		return "", problem{http.StatusMethodNotAllowed, "These pages can only be read", "Ask with GET."}
	case !hasName:
		return "", goTo(s.token + "/")
	}
	return name, nil
}

var errNotAdmitted = problem{http.StatusForbidden, "This history is private",
	"Open the whole address that runparity serve printed. It is a new one each time that serve starts."}

// isOwnHost refuses a name that somebody else has pointed here. Any port will do, since a tunnel changes that.
func (s *site) isOwnHost(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if address := net.ParseIP(host); address != nil {
		return address.IsLoopback() || local != nil && address.Equal(local.IP)
	}
	is := func(name string) bool { return name != "" && strings.EqualFold(host, name) }
	named, _, _ := net.SplitHostPort(s.Listen)
	machine, _ := os.Hostname()
	return is("localhost") || is(named) || net.ParseIP(named).IsUnspecified() && is(machine)
}
