package harness

import (
	"cmp"
	"strings"

	"runparity/adapters/secret"
	"runparity/adapters/sys/shell"
	"runparity/history"
	"runparity/history/ongoing"
)

// Ongoing is where the calls that share the session's history show their progress.
func (s *Session) Ongoing() ongoing.Folder { return ongoing.Beside(s.HistoryPath()) }

// Await names the runs or phases that are to come, for whoever watches from another process.
func (s *Session) Await(titles ...string) {
	s.Board.Await(titles...)
	s.publish()
}

// publish lets other processes see the board from now on, until Close.
func (s *Session) publish() {
	if !s.Watchable {
		return
	}
	s.publishing.Do(func() {
		s.storing.Lock()
		defer s.storing.Unlock()
		s.group = cmp.Or(s.group, history.NewGroup())
		call := ongoing.Call{Group: s.group, Command: s.commandLine(), Started: s.Started}
		s.publisher = s.Ongoing().Publish(call, s.Board, s.Secrets)
	})
}

// commandLine is also without the secrets that the line itself sets, as in `-- env TOKEN=… make` or a variant.
func (s *Session) commandLine() string {
	var assignments []string
	for _, word := range s.Command {
		for _, part := range append(strings.Fields(word), word) {
			for found := true; found; _, part, found = strings.Cut(part, "=") {
				if shell.IsAssignment(part) {
					name, value, _ := strings.Cut(part, "=")
					assignments = append(assignments, name+"="+strings.Trim(value, `"';`))
				}
			}
		}
	}
	words := s.Secrets.Command(s.Command)
	own := secret.New(assignments)
	for i := range words {
		words[i] = own.Mask(words[i])
	}
	return shell.Join(words)
}
