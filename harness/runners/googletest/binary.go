package googletest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"runparity/harness/runners/plan"
)

// With these, the binary answers a question and runs no test.
var questions = plan.Table(`--gtest_list_tests --help -h -? /?`)

// recognises never starts the program. Most commands are no test binary, so
// one from PATH is read only if its name or its flags give a reason to.
func recognises(command plan.Command) bool {
	if len(command.Prefix) > 1 || parse(command.Args).Has(questions...) {
		return false
	}
	program := command.Prefix[0]
	byPath := strings.ContainsAny(program, `/\`)
	// A script, such as libtool's, can stand for the binary. To ctest or valgrind, such flags are only passed on.
	if byPath && len(command.Args) > 0 && !slices.ContainsFunc(command.Args, isOtherFlag) {
		return true
	}
	likely := byPath || strings.Contains(strings.ToLower(program), "test") || slices.ContainsFunc(command.Args, isOwnFlag)
	return likely && holdsGoogletest(command.LookPath(program))
}

func isOwnFlag(word string) bool   { return strings.HasPrefix(word, "--gtest_") }
func isOtherFlag(word string) bool { return !isOwnFlag(word) }

// How ELF, Mach-O and PE files open, in hexadecimal.
var executable = regexp.MustCompile(`^(7f454c46|c[ef]faedfe|cafebabe|4d5a)`)

// marks are the help text of the linked library, and the symbol by which TEST registers with a shared one.
// They are misspelled until the program starts, or runparity would find them in itself.
var marks = [][]byte{
	bytes.Replace([]byte("contains tests written using google test"), []byte("google test"), []byte("Google Test"), 1),
	bytes.Replace([]byte("makeAndRegisterTestInfo"), []byte("m"), []byte("M"), 1),
}

func holdsGoogletest(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	version := []string{"googletest", path, fmt.Sprint(info.Size(), info.ModTime())}
	holds, _ := plan.Remember(plan.Command{}, version, func() (bool, error) { return hasMark(file), nil })
	return holds
}

// hasMark reads an executable in blocks that overlap by more than a mark.
func hasMark(file io.ReaderAt) bool {
	const block, overlap = 1 << 20, 64
	buffer := make([]byte, block+overlap)
	for at := int64(0); ; at += block {
		size, err := file.ReadAt(buffer, at)
		if at == 0 && !executable.MatchString(fmt.Sprintf("%x", buffer[:4])) {
			return false
		}
		found := slices.ContainsFunc(marks, func(mark []byte) bool { return bytes.Contains(buffer[:size], mark) })
		if found || err != nil {
			return found
		}
	}
}
