//go:build unix

package results

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"runparity/adapters/sys/target"
	"runparity/fixtures/live"
)

func TestAFileSystemWithWholeSecondsStillShowsARewrite(t *testing.T) {
	dir := live.Folder(t, map[string]string{"same.xml": "<testsuite/>", "old.xml": "<testsuite/>"})
	second := time.Now().Truncate(coarseTick)
	date := func(name string, moment time.Time) {
		if err := os.Chtimes(filepath.Join(dir, name), moment, moment); err != nil {
			t.Fatal(err)
		}
	}
	watch, err := For(dir, nil, []string{"*.xml"}).Watch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	watch.started = second.Add(time.Millisecond)
	live.WriteAll(t, dir, map[string]string{"same.xml": "<testsuite/>", "cached.xml": "<testsuite/>"})
	date("same.xml", second)
	date("cached.xml", second.Add(-coarseTick))
	found, err := watch.Found()
	sorted := slices.Equal(found.Written, []string{"same.xml"}) && slices.Equal(found.Restored, []string{"cached.xml"})
	if err != nil || !sorted || found.Older != 1 {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestAskingAFileSystemForTheTimeLeavesNothing(t *testing.T) {
	dir := live.Folder(t, map[string]string{"a.xml": "<testsuite/>"})
	file := filepath.Join(dir, "a.xml")
	if skew := skewBeside(file); skew > 0 {
		t.Errorf("a local disk is %v ahead", skew)
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("asking for the time left %v", left)
	}
}

func TestARunWaitsForAnotherProcessInItsFolderUnlessThatStartedIt(t *testing.T) {
	dir := live.Folder(t, nil)
	other, err := os.Open(dir)
	if err != nil || !target.Lock(other) {
		t.Fatal(err)
	}
	defer other.Close()
	waits := func() (waited bool) {
		ctx, giveUp := context.WithCancel(t.Context())
		defer giveUp()
		_, done := For(dir, nil, []string{"*.xml"}).TakeTurn(ctx, func() { waited = true; giveUp() })
		done()
		return waited
	}
	if !waits() {
		t.Error("it did not wait")
	}
	real, _ := filepath.EvalSymlinks(dir)
	t.Setenv(turnsVariable, real)
	if waits() {
		t.Error("it waited for the run that started it")
	}
}
