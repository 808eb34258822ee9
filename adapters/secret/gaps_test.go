package secret_test

import (
	"strings"
	"testing"

	"runparity/adapters/secret"
)

func TestAValueIsFoundAcrossTwoOfGosEvents(t *testing.T) {
	const value = "Zq7vK2pW9xLm4Rt8"
	const opens = `{"Time":"2027-01-01T06:31:26Z","Action":"output","Package":"shop","Test":"TestA","Output":"`
	for _, closes := range []string{"\"}\n", "\"}\r\n", "\",\"OutputType\":\"error\"}\n"} {
		for at := 1; at < len(value); at++ {
			var got strings.Builder
			writer := secret.New([]string{"API_TOKEN=" + value}).Writer(&got)
			for _, b := range []byte(opens + value[:at] + closes + opens + value[at:] + ` left\n` + closes) {
				_, _ = writer.Write([]byte{b})
			}
			want := opens + "masked_API_TOKEN" + closes + opens + ` left\n` + closes
			if writer.Close() != nil || got.String() != want {
				t.Fatalf("cut at %d: got %s", at, &got)
			}
		}
	}
}
