package googletest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"runparity/adapters/result"
	"runparity/fixtures/live"
	"runparity/harness/runners/plan"
)

func TestABinaryIsKnownByWhatItHolds(t *testing.T) {
	const elf = "\x7fELF"
	dir := live.Folder(t, map[string]string{"script": "#!/bin/sh\n# " + string(marks[0])})
	for name, text := range map[string]string{
		"static": elf + strings.Repeat(" ", 1<<20-10) + string(marks[0]), "shared": elf + string(marks[1]), "other": elf,
	} {
		if err := os.WriteFile(dir+"/"+name, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]bool{
		"./static": true, "./shared --depot north": true, "./script --gtest_repeat=2": true,
		"./other": false, "./script": false, "./static --gtest_list_tests": false, "./missing": false,
		"./other ./static --gtest_repeat=2": false, "ctest --gtest_repeat=2": false, os.Args[0]: false,
	} {
		words := strings.Fields(line)
		if got := recognises(plan.Command{Prefix: words[:1], Args: words[1:], Dir: dir}); got != want {
			t.Errorf("%s: %t", line, got)
		}
	}
}

func TestAListIsReadAmongOtherOutput(t *testing.T) {
	const listed = "Running main() from gtest_main.cc\n  indented noise\nStack/0.  # TypeParam = a.b\r\n  Pops\r\n" +
		"Tower/Floor.\n  IsServed/1  # GetParam() = \"roof.\"\n"
	want := []test{{"Stack/0", "Pops"}, {"Tower/Floor", "IsServed/1"}}
	if got := readList(listed); !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestALongFilterGoesIntoAFile(t *testing.T) {
	long := &result.Test{Suite: []string{"Door"}, Name: strings.Repeat("a", maxFilter)}
	processes, err := Runner.Processes(t.Context(), &plan.Request{Tests: []*result.Test{long}, Scratch: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(strings.TrimPrefix(processes[0].Argv[0], "--gtest_flagfile="))
	if string(text) != "--gtest_filter=Door."+long.Name+"\n" {
		t.Errorf("%.80q holds %.80q", processes[0].Argv, text)
	}
}
