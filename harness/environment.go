package harness

import (
	"runparity/adapters/capture"
	"runparity/adapters/sys/proc"
	"runparity/harness/runners/plan"
)

// outputVariables change how runners print. No other variable is recorded: any could hold a secret.
var outputVariables = []string{
	"CI", "CLICOLOR", "CLICOLOR_FORCE", "COLORTERM", "COLUMNS", "FORCE_COLOR", "GITHUB_ACTIONS",
	"LANG", "LC_ALL", "LINES", "NODE_DISABLE_COLORS", "NO_COLOR", "TERM", "TZ",
}

func outputEnv(env []string) map[string]string {
	recorded := map[string]string{}
	for _, name := range outputVariables {
		if value := proc.Getenv(env, name); value != "" {
			recorded[name] = value
		}
	}
	return recorded
}

// terminalEnv makes a pty look like a person's terminal, also under cron or CI where TERM names none.
func terminalEnv(tty capture.TTY, command plan.Command) []string {
	if name := command.Getenv("TERM"); tty == capture.PTY && (name == "" || name == "dumb") {
		return []string{"TERM=xterm-256color"}
	}
	return nil
}
