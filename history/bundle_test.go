package history

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

func exported(t *testing.T, h *History) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "runs.bundle")
	if err := h.Export(path, must(h.List(Filter{}))); err != nil {
		t.Fatal(err)
	}
	return path
}

func importAll(h *History, paths ...string) Imported {
	var incoming []Incoming
	for _, path := range paths {
		bundle := must(OpenBundle(path))
		defer bundle.Close()
		incoming = append(incoming, bundle.Runs...)
	}
	return must(h.Import(incoming, "", nil))
}

func TestEveryFieldSurvivesABundle(t *testing.T) {
	to := newHistory(t)
	for seed := range uint64(12) {
		from := newHistory(t)
		meta, recording, report := randomRun(seed)
		meta.Shard = Shard{}
		recording.Captures = append(recording.Captures, capture.Capture{Console: noise(int(seed%2) * (chunkSize + 5))})
		must(from.Add(meta, recording, report))
		path := exported(t, from)
		importAll(to, path)
		checkStored(t, to, meta, recording, report)
		if again := importAll(to, path, path); len(again.Added) > 0 || len(again.Known) != 1 {
			t.Fatalf("a second import gives %+v", again)
		}
	}
}

func shardOf(t *testing.T, meta Meta, shard, outcomes string, edits ...func(*capture.Recording)) string {
	t.Helper()
	h := newHistory(t)
	meta.Shard = must(ParseShard(shard))
	put(h, meta, outcomes, edits...)
	return exported(t, h)
}

func TestShardsBecomeOneRunForEachCell(t *testing.T) {
	night := Meta{Label: "nightly", Commit: "abc", Sources: "abc"}
	paths := []string{
		shardOf(t, night, "2/2", "b:p"), shardOf(t, night, "1/2", "a:p"),
		shardOf(t, night, "1/2", "a:p", onPTY), shardOf(t, night, "2/2", "b:f", onPTY),
	}
	h := newHistory(t)
	runs := importAll(h, paths...).Added
	if len(runs) != 2 || runs[0].Verdict != result.VerdictPassed ||
		runs[1].Counts != (result.Counts{Passed: 1, Failed: 1}) {
		t.Fatalf("imported %+v", runs)
	}
	if diff := cmp.Diff(reportOf("a:p b:p").Tests, must(h.Report(runs[0])).Tests); diff != "" {
		t.Error(diff)
	}
	captures := must(h.Recording(runs[1])).Captures
	if len(captures) != 2 || string(bytesOf(captures[1].Console)) != "b:f" {
		t.Errorf("the captures are %+v", captures)
	}
	if baseline := must(h.Baseline("1")); len(baseline) != 2 {
		t.Errorf("the cells are no group: %v", idsOf(baseline))
	}
	slices.Reverse(paths)
	for _, again := range [][]string{paths, paths[:1], {exported(t, h)}} {
		if added := importAll(h, again...).Added; len(added) > 0 {
			t.Errorf("importing again added %+v", added[0])
		}
	}
}

func TestNothingStandsInForAMissingShard(t *testing.T) {
	night := Meta{Label: "nightly", Commit: "abc"}
	first := shardOf(t, night, "1/2", "a:p")
	for name, other := range map[string]string{
		"the same file":   first,
		"a rerun":         shardOf(t, night, "1/2", "a:p"),
		"another label":   shardOf(t, Meta{Label: "weekly", Commit: "abc"}, "2/2", "b:p"),
		"another commit":  shardOf(t, Meta{Label: "nightly", Commit: "def"}, "2/2", "b:p"),
		"another count":   shardOf(t, night, "2/3", "b:p"),
		"another cell":    shardOf(t, night, "2/2", "b:p", onPTY),
		"another command": shardOf(t, night, "2/2", "b:p", running("bats")),
	} {
		h := newHistory(t)
		for _, run := range importAll(h, first, other).Added {
			if run.Verdict != result.VerdictUntrusted {
				t.Errorf("with %s, a run is %s", name, run.Verdict)
			}
		}
		reasons := must(h.Report(must(h.Resolve("1")))).Reasons()
		if len(reasons) != 1 || !strings.HasPrefix(reasons[0], "shard 2/2 is missing") {
			t.Errorf("with %s, the reasons are %q", name, reasons)
		}
	}
}

func TestALateShardCompletesTheRun(t *testing.T) {
	night := Meta{Label: "nightly"}
	shards := []string{shardOf(t, night, "1/2", "a:p"), shardOf(t, night, "2/2", "b:p")}
	for i, name := range []string{"a", "b"} {
		h := newHistory(t)
		importAll(h, shards[i])
		importAll(h, shards...)
		if run := must(h.Resolve("nightly")); run.Verdict != result.VerdictPassed || run.Counts.Passed != 2 {
			t.Errorf("after shard %d came first, the label's run is %s, %s", i+1, run.Verdict, run.Counts)
		}
		if timeline := must(h.Timeline(TestName{Name: name}, Filter{})); len(timeline) != 1 {
			t.Errorf("one execution counts %d times", len(timeline))
		}
	}
}

func TestShardsMergedInTheirOwnHistoryCountOnce(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{Shard: Shard{Index: 1, Count: 2}}, "a:r")
	put(h, Meta{Shard: Shard{Index: 2, Count: 2}}, "b:p")
	importAll(h, exported(t, h))
	if got, want := ranking(h), "a 1/1 in [pipe], last 3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDamageToABundleIsRefusedOrHarmless(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{Label: "nightly"}, "a:p b:f")
	path := exported(t, h)
	whole := must(os.ReadFile(path))
	contents := func(data []byte) (string, error) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		bundle, err := OpenBundle(path)
		if err != nil {
			return "", err
		}
		defer bundle.Close()
		in := bundle.Runs[0]
		return in.run.Label + string(bytesOf(in.run.Captures[0].Console)) + must(in.report()).Counts.String(), nil
	}
	want := must(contents(whole))
	for at := range whole {
		_, err := contents(whole[:at])
		wantError(t, err, "damaged")
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x21
		if got, err := contents(flipped); err != nil {
			wantError(t, err, "damaged")
		} else if got != want {
			t.Fatalf("a flip at byte %d reads as %q", at, got)
		}
	}
}

func TestOtherFilesAreToldFromBundles(t *testing.T) {
	archive := func(name, content string) []byte {
		var data bytes.Buffer
		writer := zip.NewWriter(&data)
		must(must(writer.Create(name)).Write([]byte(content)))
		must(0, writer.Close())
		return data.Bytes()
	}
	path := filepath.Join(t.TempDir(), "download")
	for want, data := range map[string][]byte{
		"a newer runparity": archive(manifestName, `{"version": 99, "runs": "of a new kind"}`),
		"unpack it":         archive("shard.bundle", ""),
		"history export":    must(os.ReadFile(newHistory(t).path)),
		"no bundle":         []byte("ok 1\n1..1\n"),
	} {
		must(0, os.WriteFile(path, data, 0o600))
		_, err := OpenBundle(path)
		wantError(t, err, want)
		if errors.Is(err, ErrNoBundle) != (want == "no bundle") {
			t.Errorf("%v is taken for a log, or a log is not", err)
		}
	}
}

func TestExportReplacesOnlyABundle(t *testing.T) {
	h := newHistory(t)
	put(h, Meta{}, "a:p")
	runs := must(h.List(Filter{}))
	if err := h.Export(exported(t, h), runs); err != nil {
		t.Error(err)
	}
	wantError(t, h.Export(h.path, runs), "is no bundle")
	must(h.Report(runs[0]))
}

func TestShardsThatDoNotFitAreNeverComplete(t *testing.T) {
	shard := func(meta Meta, index int, edits ...func(*capture.Recording)) string {
		h := newHistory(t)
		meta.Shard.Index, meta.Shard.Count = index, 2
		put(h, meta, "a:p", edits...)
		return exported(t, h)
	}
	listed := Meta{Shard: Shard{Listing: "x"}}
	for want, paths := range map[string][]string{
		"":                   {shard(listed, 1), shard(listed, 2)},
		"different lists":    {shard(listed, 1), shard(Meta{Shard: Shard{Listing: "y"}}, 2)},
		"lists of test":      {shard(listed, 1), shard(Meta{}, 2)},
		"different changes":  {shard(Meta{}, 1), shard(Meta{Edits: "x"}, 2)},
		"1/2 is missing":     {shard(Meta{Night: "monday"}, 1), shard(Meta{Night: "tuesday"}, 2)},
		"shard 1/2 is":       {shard(Meta{}, 1, daysAgo(1)), shard(Meta{}, 2)},
		"2/2 is missing: im": {shard(Meta{}, 1), shard(Meta{}, 1), shard(Meta{}, 2)},
	} {
		h := newHistory(t)
		importAll(h, paths...)
		report := must(h.Report(must(h.Resolve("last"))))
		reasons := strings.Join(report.Reasons(), "\n")
		if !strings.Contains(reasons, want) || report.Trusted() != (want == "") {
			t.Errorf("the reasons are %q, want %q", reasons, want)
		}
	}
}

func TestOnlyItsPipelineMayReuseAShard(t *testing.T) {
	for night, want := range map[string]result.Verdict{"": result.VerdictUntrusted, "monday": result.VerdictPassed} {
		h, meta := newHistory(t), Meta{Night: night}
		kept := shardOf(t, meta, "2/2", "b:p")
		importAll(h, shardOf(t, meta, "1/2", "a:f"), kept)
		if run := importAll(h, shardOf(t, meta, "1/2", "a:p"), kept).Added[0]; run.Verdict != want {
			t.Errorf("in the night %q, the run is %s", night, run.Verdict)
		}
	}
}

func TestJoinedBundlesImportWhole(t *testing.T) {
	bundleOf := func(outcomes string) []byte {
		h := newHistory(t)
		put(h, Meta{}, outcomes)
		return must(os.ReadFile(exported(t, h)))
	}
	red, green, log := bundleOf("a:f"), bundleOf("a:p"), []byte("1..1\nnot ok 1\n")
	path := filepath.Join(t.TempDir(), "joined")
	must(0, os.WriteFile(path, slices.Concat(red, green, green), 0o600))
	if runs := importAll(newHistory(t), path).Added; len(runs) != 2 || runs[0].Verdict != result.VerdictFailed {
		t.Errorf("imported %+v", runs)
	}
	for _, parts := range [][][]byte{
		{red[:len(red)-1], green}, {green, red[:len(red)/2]}, {log, green}, {green, log}, {green, log, green},
	} {
		must(0, os.WriteFile(path, slices.Concat(parts...), 0o600))
		_, err := OpenBundle(path)
		wantError(t, err, "damaged")
	}
}

func TestJoinedArchivesOfManyEntriesAreToldApart(t *testing.T) {
	var one bytes.Buffer
	writer := zip.NewWriter(&one)
	for range 1 << 16 {
		must(writer.CreateRaw(&zip.FileHeader{Name: "a"}))
	}
	must(0, writer.Close())
	joined := bytes.NewReader(bytes.Repeat(one.Bytes(), 2))
	if archives := must(archivesIn(joined, joined.Size())); len(archives) != 2 || len(archives[1].File) != 1<<16 {
		t.Errorf("found %d archives", len(archives))
	}
}
