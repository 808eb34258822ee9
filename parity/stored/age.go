package stored

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseAge reads a duration, which may also be in days or weeks.
func ParseAge(text string) (time.Duration, error) {
	plain := text
	for suffix, hours := range map[string]float64{"d": 24, "w": 7 * 24} {
		number, found := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseFloat(number, 64); found && err == nil {
			plain = fmt.Sprintf("%fh", n*hours)
		}
	}
	age, err := time.ParseDuration(plain)
	if err != nil || age < 0 {
		return 0, fmt.Errorf("%q is no age: write it as 90m (minutes), 12h, 30d or 8w", text)
	}
	return age, nil
}
