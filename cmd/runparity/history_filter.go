package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"runparity/adapters/result"
	"runparity/history"
)

// filterFlags are read by filterOf. They are local, since not every history command takes them.
func filterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "label", Local: true, Usage: "only runs with the label `NAME`"},
		&cli.StringFlag{Name: "commit", Local: true, Usage: "only runs of the commit that starts with `SHA`"},
		&cli.StringFlag{Name: "verdict", Local: true, Usage: "only runs that are `passed`, failed or untrusted", Validator: checkVerdict},
		&cli.StringFlag{Name: "since", Local: true, Usage: "only runs younger than `AGE`, such as 12h or 7d", Validator: checkAge},
		&cli.IntFlag{Name: "limit", Local: true, Aliases: []string{"n"}, Usage: "only the last `N`", HideDefault: true, Validator: atLeastOne},
	}
}

func filterOf(cmd *cli.Command) history.Filter {
	return history.Filter{
		Label: cmd.String("label"), Commit: cmd.String("commit"), Verdict: result.Verdict(cmd.String("verdict")),
		Since: ago(cmd.String("since")), Limit: cmd.Int("limit"),
	}
}

func checkVerdict(word string) error {
	if !slices.Contains([]result.Verdict{result.VerdictPassed, result.VerdictFailed, result.VerdictUntrusted}, result.Verdict(word)) {
		return fmt.Errorf("unknown verdict %q: use passed, failed or untrusted", word)
	}
	return nil
}

// parseAge needs a unit: a 30 that was meant as days must not prune by seconds.
func parseAge(text string) (time.Duration, bool) {
	for suffix, hours := range map[string]float64{"d": 24, "w": 7 * 24} {
		if number, found := strings.CutSuffix(text, suffix); found {
			n, err := strconv.ParseFloat(number, 64)
			if err != nil {
				return 0, false
			}
			text = fmt.Sprintf("%fh", n*hours)
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}

func checkAge(text string) error {
	if _, valid := parseAge(text); !valid {
		return fmt.Errorf("%q is no age: write it as 90m (minutes), 12h, 30d or 8w", text)
	}
	return nil
}

// ago returns the moment that a checked age refers to, or the zero time for none.
func ago(text string) time.Time {
	if age, valid := parseAge(text); valid {
		return time.Now().Add(-age)
	}
	return time.Time{}
}
