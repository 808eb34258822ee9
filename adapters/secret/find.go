package secret

import (
	"encoding/json"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// minLength is in characters. A shorter value would be found in output that has nothing to do with it.
const minLength = 8

// found is a text that must not be shown, and what is shown for it.
type found struct{ text, mask string }

var (
	// These match a name in the form that nameWords gives it.
	secretName = regexp.MustCompile(`TOKENS? |SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|KEYS? |` +
		` (PASS|PWD|PW|PAT|AUTH|AUTHORIZATION|BEARER|JWT|CREDS|COOKIE|WEBHOOK) `)
	harmlessWords = regexp.MustCompile(` SECRETARY| (MON|DON|TUR|HOC|JOC|WHIS|HOT)KEYS?|^ PWD $|` +
		` (PUBLIC|PROJECT|CACHE|PRIMARY|FOREIGN|SORT|PARTITION|GIT CONFIG) KEY|^ NPM PACKAGE (SCRIPTS|\w*DEPENDENCIES) .*`)
	// A name that ends so says where a secret is, or how it is used.
	aboutASecret = regexp.MustCompile(` (FILE|PATH|DIR|SOCK|NAME|USER|USERNAME|HOST|DOMAIN|ENDPOINT|TYPE|METHOD|` +
		`MODE|BACKEND|PROVIDER|STORE|ALGORITHM|TTL|TIMEOUT|EXPIRY|LENGTH|ENABLED) $| (AUTH|TOKEN) (URL|URI) $`)

	// postgres://app:PASSWORD@db/shop and app:PASSWORD@tcp(db)/shop. People leave @ and / in it unescaped.
	urlPassword = regexp.MustCompile(`^//([^\s:/@]*):(\S+)@|^([^\s:/@]+):(\S+)@(?:tcp|unix)\(`)
	portAndPath = regexp.MustCompile(`^\d{1,5}/`)
	// https://TOKEN@example.com/shop.git and https://TOKEN:x-oauth-basic@example.com/shop.git
	urlToken = regexp.MustCompile(`https?://([^\s:/@]+)(?::|:x-oauth-basic)?@`)
	// ?access_token=TOKEN&page=2, Server=db;Password=PASSWORD and --api-key=KEY
	setting = regexp.MustCompile(`([A-Za-z_][\w.-]*)=([^\s&;?]+)`)
	// Bearer TOKEN
	authorization = regexp.MustCompile(`(?i)\b(?:bearer|basic|token) (\S*\d\S*)$`)
	// A key is often kept on one line, with \n for its line ends.
	lineEnd = regexp.MustCompile(`[\r\n]+|\\n`)
)

// find returns the secrets in one variable.
func find(name, value string) []found {
	if len(value) < minLength || value == name {
		return nil
	}
	texts := embedded(value)
	if looksSecret(name, value) && !isPath(value) {
		texts = append(texts, parts(value)...)
	}
	mask := "masked_" + identifier(name)
	var all []found
	for _, text := range texts {
		if utf8.RuneCountInString(text) < minLength {
			continue
		}
		// At its ends these could be the quotes or brackets of the document around the value.
		text = strings.Trim(text, "\"'\\<> \t\r\n")
		switch {
		case len(text) < minLength-2:
		case isPlain(text):
			// The word stays wherever it may be meant as a word.
			all = append(all, found{":" + text + "@", ":" + mask + "@"}, found{name + "=" + text, name + "=" + mask})
		case strings.Trim(text, "0123456789.-:") == "" && strings.ContainsAny(text, "0123456789"):
			all = append(all, found{text, maskNumber(text)})
		default:
			all = append(all, found{text, mask})
		}
	}
	return all
}

// looksSecret lets the value decide where the name leaves doubt, as API_KEY_BACKEND and KEYSTORE do.
func looksSecret(name, value string) bool {
	judged, known := judgedNames.Load(name)
	if !known {
		judged = judgeName(name)
		judgedNames.Store(name, judged)
	}
	return judged == secretByName || judged == doubtful && looksRandom(value)
}

type nameKind int

const (
	harmless nameKind = iota
	doubtful
	secretByName
)

// judgedNames spares the patterns, since each command that is shown makes a masker for the whole environment.
var judgedNames sync.Map

func judgeName(name string) nameKind {
	switch words := nameWords(name); {
	case secretName.MatchString(harmlessWords.ReplaceAllString(words, " ")) && !aboutASecret.MatchString(words):
		return secretByName
	case secretName.MatchString(words) || strings.Contains(words, "KEY") || strings.Contains(words, "TOKEN"):
		return doubtful
	default:
		return harmless
	}
}

// nameWords turns npm_config__authToken2 into " NPM CONFIG AUTH TOKEN ".
func nameWords(name string) string {
	return " " + strings.ToUpper(strings.Join(words(name), " ")) + " "
}

// words returns the runs of letters in text, and splits camelCase.
func words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// isPath asks the disk, since a key in base64 may begin with a slash too.
func isPath(value string) bool {
	if !strings.ContainsAny(value, `/\.`) {
		return false
	}
	_, err := os.Lstat(value)
	return err == nil
}

// parts returns the pieces of a secret value that may be printed alone. Lines are masked
// one by one, so that whatever ends or indents them stays, and the output keeps its lines.
func parts(value string) []string {
	var document map[string]any
	if json.Unmarshal([]byte(value), &document) == nil {
		return append(secretFields(document), value)
	}
	lines := lineEnd.Split(value, -1)
	hasLongLine := false
	for _, line := range lines {
		hasLongLine = hasLongLine || len(line) >= minLength
	}
	if !hasLongLine || !strings.ContainsAny(value, "\r\n") {
		lines = append(lines, value)
	}
	if match := authorization.FindStringSubmatch(value); match != nil {
		lines = append(lines, match[1])
	}
	return lines
}

func secretFields(document map[string]any) (texts []string) {
	for name, field := range document {
		switch field := field.(type) {
		case map[string]any:
			texts = append(texts, secretFields(field)...)
		case string:
			if looksSecret(name, field) {
				texts = append(texts, parts(field)...)
			}
		}
	}
	return texts
}

// embedded returns the credentials in URLs and connection strings, whatever their variable is called.
func embedded(value string) (texts []string) {
	if strings.Contains(value, "@") {
		// One value may list several URLs.
		for _, address := range strings.Split(strings.ReplaceAll(value, "://", "\x00//"), "\x00") {
			match := urlPassword.FindStringSubmatch(address)
			if match != nil && !portAndPath.MatchString(match[2]) {
				texts = append(texts, match[2]+match[4])
			}
		}
		for _, match := range urlToken.FindAllStringSubmatch(value, -1) {
			texts = append(texts, match[1])
		}
	}
	if strings.Contains(value, "=") {
		for _, match := range setting.FindAllStringSubmatch(value, -1) {
			if looksSecret(match[1], match[2]) && !isPath(match[2]) {
				texts = append(texts, match[2])
			}
		}
	}
	for _, text := range texts {
		if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
			texts = append(texts, decoded)
		}
	}
	return texts
}

// maskNumber keeps a number a number: it may stand in JSON without quotes, or be part of a time.
func maskNumber(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '1'
		}
		return r
	}, text)
}

func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && isWordByte(byte(r)) {
			return r
		}
		return '_'
	}, name)
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
