package secret

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"runparity/adapters/capture"
)

// wantMasked checks every way to mask, with the text cut at every byte.
func wantMasked(t *testing.T, m *Masker, text, want string) {
	t.Helper()
	got := map[string]string{"Mask": m.Mask(text)}
	for size := 1; size <= len(text); size++ {
		var out bytes.Buffer
		w := m.Writer(&out)
		for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
			_, _ = io.WriteString(w, rest[:min(size, len(rest))])
		}
		_ = w.Close()
		got[fmt.Sprint("Writer by ", size)] = out.String()
	}
	read, _ := io.ReadAll(iotest.OneByteReader(m.Reader(iotest.DataErrReader(strings.NewReader(text)))))
	got["Reader"] = string(read)
	var copied bytes.Buffer
	_ = capture.Copy(&copied, m.Blob(capture.Bytes(text)))
	got["Blob"] = copied.String()
	for way, masked := range got {
		if masked != want {
			t.Fatalf("%s of %q gives %q, want %q", way, text, masked, want)
		}
	}
}

func TestNamesThatLookSecret(t *testing.T) {
	for _, name := range strings.Fields(`API_TOKEN GITHUB_TOKEN TOKEN2 npm_config__authToken PGPASSWORD MYSQL_PWD DB_PASS
		AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID STRIPE_APIKEY KEY SECRET_KEY_BASE MONKEY_KEY GH_PAT SLACK_WEBHOOK_URL`) {
		wantMasked(t, New([]string{name + "=made-up-1"}), "(made-up-1)", "(masked_"+name+")")
	}
	for _, name := range strings.Fields(`KEYBOARD MONKEY PWD OLDPWD PATH SSH_AUTH_SOCK TLS_KEY_FILE GIT_AUTHOR_NAME
		TOKENIZER_MODEL SONAR_PROJECT_KEY PASSENGER_ENV GIT_ASKPASS TOKEN_URL npm_package_scripts_auth XAUTHORITY`) {
		wantMasked(t, New([]string{name + "=made-up-1"}), "(made-up-1)", "(made-up-1)")
	}
}

func TestTheValueDecidesWhereTheNameLeavesDoubt(t *testing.T) {
	for _, name := range strings.Fields(`API_KEY_BACKEND DB_PASSWORD_USER OPENAI_PROJECT_KEY KEYSTORE_B64 TOKEN_FILE`) {
		for _, value := range strings.Fields(`Zq7vK2pW9xLm4Rt8 sk-proj-a81Kd0Qz 3f2b8c1e-77aa-4d09-b1c2-5e6f7a8b9c0d
			qhzkvmwpxrtbnjdlfgsc /u3+7QAAAAIAAAABAAAAAQ== kd!vu#wp$x`) {
			wantMasked(t, New([]string{name + "=" + value}), "("+value+")", "(masked_"+name+")")
		}
		for _, value := range strings.Fields(`django.contrib.auth.backends.RemoteUserBackend shop_admin PBKDF2WithHmacSHA256
			/run/secrets/api-token https://example.com/oauth2/v1/token`) {
			wantMasked(t, New([]string{name + "=" + value}), value, value)
		}
	}
	wantMasked(t, New([]string{"BUILD_ID=Zq7vK2pW9xLm4Rt8"}), "Zq7vK2pW9xLm4Rt8", "Zq7vK2pW9xLm4Rt8")
}

func TestValues(t *testing.T) {
	here, _ := os.Getwd()
	for _, c := range []struct{ variable, text, want string }{
		{"KEY=seven77", "seven77", "seven77"},
		{"KEY=madeupword", "madeupwor madeupwordmadeupword madeup", "madeupwor masked_KEYmasked_KEY madeup"},
		{"KEY=" + here, here, here},
		{"KEY=/made/up+key==", "/made/up+key==", "masked_KEY"},
		{"KEY=FAILURES", "= FAILURES =", "= FAILURES ="},
		{"KEY=not ok 1", "not ok 1", "not ok 1"},
		{"KEY=========", "========", "========"},
		{"KEY=Bail out!", "Bail out!", "Bail out!"},
		{"KEY=--- FAIL:", "--- FAIL: TestA", "--- FAIL: TestA"},
		{"KEY=12 failed,", "12 failed, 1 passed", "12 failed, 1 passed"},
		{"KEY=!@#$%^&*()", "is !@#$%^&*()", "is masked_KEY"},
		{"KEY=-.-:.-:-", "is -.-:.-:-", "is masked_KEY"},
		{"KEY=TestPass12!", "is TestPass12!", "is masked_KEY"},
		{"KEY=TestPass12", "is TestPass12", "is masked_KEY"},
		{"KEY=test@pass", "is test@pass", "is masked_KEY"},
		{"KEY=password", "test_password KEY=password", "test_password KEY=masked_KEY"},
		{"KEY=20481024", `{"n":20481024,"s":0.20481024}`, `{"n":11111111,"s":0.11111111}`},
		{`KEY="made-up-1"`, `{"s":"made-up-1"}`, `{"s":"masked_KEY"}`},
		{"KEY=made-up-1", "made-\x1b[7mup\x1b[27m\x1b[31m-1", "masked_KEY\x1b[7m\x1b[27m\x1b[31m"},
		{"KEY=made-up-1", `"made-up-\u001b[7m1"`, `"masked_KEY\u001b[7m"`},
		{"KEY=first/line\nsecond/line\n", "  first/line\r\n  second/line\r\n", "  masked_KEY\r\n  masked_KEY\r\n"},
		{`KEY=first/line\nsecond/line`, "first/line\nsecond/line", "masked_KEY\nmasked_KEY"},
		{"KEY=made\nup\nkey", `"made\nup\nkey"`, `"masked_KEY"`},
		{`KEY={"kind": "a_service", "private_key": "made-up-1"}`, "a_service made-up-1", "a_service masked_KEY"},
		{"AUTH=Bearer made-up-1", "made-up-1", "masked_AUTH"},
		{"DB=postgres://postgres:postgres@db/x", "postgres://postgres:postgres@db", "postgres://postgres:masked_DB@db"},
		{"DB=postgres://shopkeeper:made%40up-1@db/x", "shopkeeper made%40up-1 made@up-1", "shopkeeper masked_DB masked_DB"},
		{"DB=redis://:made/up@1@a,redis://:made-up-2@b", "made/up@1 made-up-2", "masked_DB masked_DB"},
		{"DB=app:made-up-1@tcp(db)/x", "made-up-1", "masked_DB"},
		{"DB=Server=somewhere;Password=made-up-1;", "somewhere made-up-1", "somewhere masked_DB"},
		{"URL=https://made-up-1@example.com/x.git", "made-up-1", "masked_URL"},
		{"URL=https://example.com/?v=1&access_token=made-up-1", "made-up-1", "masked_URL"},
		{"URL=https://example.com:8080/packages/@x", "8080/packages/", "8080/packages/"},
	} {
		wantMasked(t, New([]string{c.variable}), c.text, c.want)
	}
}

func TestEscapedValues(t *testing.T) {
	const value = `!made "up" <é😀> it's\a/b#&`
	m := New([]string{"KEY=" + value})
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	}
	for _, escape := range []func(string) string{
		inJSON, strconv.Quote, strconv.QuoteToGraphic, html.EscapeString, url.QueryEscape, url.PathEscape,
		func(text string) string { return inJSON(strconv.Quote(text)) },
		func(text string) string { return inJSON(url.QueryEscape(text)) },
		func(text string) string {
			var escaped strings.Builder
			_ = xml.EscapeText(&escaped, []byte(text))
			return escaped.String()
		},
		strings.NewReplacer(`\`, `\\`, "é", `\u00e9`, "😀", `\ud83d\ude00`, "/", `\/`).Replace, // Python and PHP
		strings.NewReplacer(`\`, `\\`, "#", `\#`).Replace,                                     // TAP
		strings.NewReplacer("'", "''").Replace,                                                // YAML
	} {
		wantMasked(t, m, escape("a "+value+" z"), escape("a masked_KEY z"))
	}
}

func TestTheLongerOfTwoSecretsIsMaskedWhole(t *testing.T) {
	wantMasked(t, New([]string{"A_KEY=made-up-1", "B_KEY=made-up-1-more"}), "made-up-1-more made-up-1-mo",
		"masked_B_KEY masked_A_KEY-mo")
}

func TestOutputStaysLive(t *testing.T) {
	var out bytes.Buffer
	m := New(nil)
	w := m.Writer(&out)
	_, _ = io.WriteString(w, "made")
	m.Add([]string{"KEY=made-up-1"})
	steps := [][2]string{{"..", "made.."}, {" made-", " "}, {"up-1", "masked_KEY"}, {"m", ""}, {"e\n", "me\n"}}
	for _, step := range steps {
		_, _ = io.WriteString(w, step[0])
		if got := string(out.Next(out.Len())); got != step[1] {
			t.Errorf("after %q came %q, want %q", step[0], got, step[1])
		}
	}
}

func TestSecretsAreAddedWhileOthersAreMasked(t *testing.T) {
	m := New(nil)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			m.Add([]string{fmt.Sprintf("KEY%d=made-up-%d", i, i)})
			if got := m.Mask(fmt.Sprint("made-up-", i)); got != fmt.Sprint("masked_KEY", i) {
				t.Errorf("secret %d gives %q", i, got)
			}
		})
	}
	group.Wait()
}

func TestVariables(t *testing.T) {
	m := New([]string{"KEY=made-up-1", "DB=postgres://app:made-up-2@db/x", "PGPASSWORD=postgres"})
	got := m.Variables("env A=made-up-1 made-up-1x postgres://app:made-up-2@db/x made-up-2 postgres")
	if want := "env A=$KEY ${KEY}x $DB masked_DB postgres"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkWriter(b *testing.B) {
	const event = `{"Action":"output","Package":"shop/money","Output":"--- PASS: TestTotal (0.00s)\n"}`
	log := bytes.Repeat([]byte(event+"\n"), 400)
	for _, count := range []int{0, 3, 200} {
		var environ []string
		for i := range count {
			environ = append(environ, fmt.Sprintf("KEY%d=%c%c-made-up-%d", i, 'a'+i%26, 'a'+i*7%23, i))
		}
		w := New(environ).Writer(io.Discard)
		b.Run(fmt.Sprint(count, " secrets"), func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				_, _ = w.Write(log)
			}
		})
	}
}

func TestUTF16IsMaskedAndStaysUTF16(t *testing.T) {
	m := New([]string{"API_TOKEN=tok-5f2a9c71"})
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide := func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
		for text, want := range map[string]string{"é tok-5f2a9c71\r\n": "é masked_API_TOKEN\r\n", "plain 🙂": "plain 🙂"} {
			got, err := io.ReadAll(m.Reader(iotest.OneByteReader(strings.NewReader(wide(text)))))
			found, _ := m.FindsIn(capture.Bytes(wide(text)))
			if err != nil || string(got) != wide(want) || found != (text != want) {
				t.Errorf("%q became %q (%v), found: %v", text, got, err, found)
			}
		}
	}
}
