//go:build unix

package cleanup

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// watcherScript is the start of what the shell reads. What follows only sets n, the number of slots, and
// leader0, path0, leader1 and so on. Linux also lists the other groups of a session, such as those of nextest's tests.
const watcherScript = `
trap '' HUP INT QUIT TERM
n=0
each() {
	i=0
	while [ "$i" -lt "$n" ]; do
		eval "value=\$$1$i"
		[ -z "$value" ] || "$2" "$value"
		i=$((i + 1))
	done
}
end_session() {
	kill -s KILL -- "-$1"
	for stat in /proc/[0-9]*/stat; do
		read -r line <"$stat" || continue
		set -- "$1" ${line##*) }
		[ "$5" != "$1" ] || kill -s KILL -- "-$4"
	done
}
remove() {
	rm -rf -- "$1" && return
	# A process that was just killed may have made one more file, and a build may have locked a folder.
	sleep 1
	find "$1" -type d -exec chmod u+rwx {} \;
	rm -rf -- "$1"
}
trap 'each leader end_session; each path remove' EXIT
`

// watcher is a shell, which starts in a tenth of the time that a second runparity would.
// Where there is none, only an orderly end clears up.
type watcher struct {
	tried bool
	shell *exec.Cmd
	pipe  io.WriteCloser
}

func (w *watcher) start() {
	if w.tried {
		return
	}
	w.tried = true
	shell := exec.Command("/bin/sh", "-s")
	// In a session of its own, it is spared when our whole group is killed.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	shell.Dir, shell.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	pipe, err := shell.StdinPipe()
	if err == nil && shell.Start() == nil {
		w.shell, w.pipe = shell, pipe
		_, _ = io.WriteString(pipe, watcherScript)
	}
}

func (w *watcher) tell(slot, slots int, left leftover) {
	if w.shell == nil {
		return
	}
	leader := ""
	if left.leader > 0 {
		leader = fmt.Sprint(left.leader)
	}
	// Within braces, a line that is cut short is an error, and never a shorter path.
	path := strings.ReplaceAll(left.path, "'", `'\''`)
	fmt.Fprintf(w.pipe, "{ n=%d leader%d=%s path%d='%s'; }\n", slots, slot, leader, slot, path)
}

func (w *watcher) finish() {
	if w.shell != nil {
		_, _ = w.pipe.Close(), w.shell.Wait()
	}
}
