package history

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"runparity/adapters/capture"
	"runparity/adapters/result"
)

// fill sets every field below value, so that one added to the model and not to the store fails a test.
func fill(value reflect.Value, random *rand.Rand, texts []string) {
	switch field := value.Addr().Interface().(type) {
	case *time.Time:
		*field = time.Unix(random.Int64N(4e9), random.Int64N(1e9))
		return
	case *result.Status:
		*field = result.Statuses[random.IntN(len(result.Statuses))]
		return
	case *[]*result.Report:
		// Reports nest, so they must be rare enough to end.
		for random.IntN(3) == 0 {
			*field = append(*field, nil)
			fill(value.Index(value.Len()-1), random, texts)
		}
		return
	case *result.Test:
		defer func() { field.Previewed = false }()
	case *result.Detail:
		fill(reflect.ValueOf(&field.Shape).Elem(), random, texts)
		fill(reflect.ValueOf(&field.RawStatus).Elem(), random, texts)
		if random.IntN(3) == 0 { // attempts nest too
			fill(reflect.ValueOf(&field.Previous).Elem(), random, texts)
		}
		return
	case *result.Span:
		if first := random.Int32N(3) * 1000; first > 0 {
			*field = result.Span{First: first, Last: first + random.Int32N(9), Capture: random.Int32N(3)}
		}
		return
	case *capture.Blob:
		*field = capture.Bytes(texts[random.IntN(len(texts))] + "\xff\r\n")
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(texts[random.IntN(len(texts))])
	case reflect.Bool:
		value.SetBool(random.IntN(2) == 0)
	case reflect.Struct:
		for _, field := range value.Fields() {
			fill(field, random, texts)
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), random, texts)
	case reflect.Slice:
		for range random.IntN(4) {
			value.Set(reflect.Append(value, reflect.Zero(value.Type().Elem())))
			fill(value.Index(value.Len()-1), random, texts)
		}
	case reflect.Array:
		for i := range value.Len() {
			fill(value.Index(i), random, texts)
		}
	case reflect.Map:
		value.Set(reflect.ValueOf(map[string]string{"TERM": texts[random.IntN(len(texts))]}))
	default:
		value.Set(reflect.ValueOf(random.IntN(3) * 15).Convert(value.Type()))
	}
}

var (
	awkwardTexts = []string{"", "a", "b", "it's \"quoted\"\n; --", "nul\x00inside", "日本語", "007"}
	sameBytes    = cmp.Options{cmpopts.EquateEmpty(), cmp.Transformer("bytes", func(blob capture.Blob) *string {
		if blob == nil {
			return nil
		}
		return new(string(bytesOf(blob)))
	})}
)

func randomRun(seed uint64) (meta Meta, recording *capture.Recording, report *result.Report) {
	random := rand.New(rand.NewPCG(seed, 0))
	fill(reflect.ValueOf(&meta).Elem(), random, awkwardTexts)
	fill(reflect.ValueOf(&recording).Elem(), random, awkwardTexts)
	fill(reflect.ValueOf(&report).Elem(), random, append([]string{"not \xff UTF-8"}, awkwardTexts...))
	meta.Group, recording.RunnerVersion = "group", "1.0"
	for i, test := range report.Tests {
		if i == 1 {
			test.Detail, report.ExitCode = nil, nil
		}
	}
	if len(recording.Captures) > 1 {
		recording.Captures[1].Side, recording.Captures[1].Exit.Code = nil, nil
	}
	return meta, recording, report
}

func checkStored(t *testing.T, h *History, meta Meta, recording *capture.Recording, report *result.Report) {
	t.Helper()
	run := must(h.Resolve("last"))
	diff := cmp.Diff(meta, run.Meta) + cmp.Diff(report, must(h.Report(run))) +
		cmp.Diff(recording, must(h.Recording(run)), sameBytes)
	if diff != "" {
		t.Fatal(diff)
	}
	if run.Verdict != report.Verdict() || run.Counts != report.Counts {
		t.Fatalf("the run is listed as %s, %s", run.Verdict, run.Counts)
	}
}

func TestEveryFieldLoadsBack(t *testing.T) {
	h := newHistory(t)
	for seed := range uint64(40) {
		meta, recording, report := randomRun(seed)
		must(h.Add(meta, recording, report))
		checkStored(t, h, meta, recording, report)
	}
}

func noise(size int) capture.Bytes {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func TestBytesLoadBackAtTheEdgesOfChunks(t *testing.T) {
	h := newHistory(t)
	for _, size := range []int{0, 1, chunkSize - 1, chunkSize, chunkSize + 1, 2 * chunkSize} {
		console := noise(size)
		put(h, Meta{}, "a:p", func(recording *capture.Recording) { recording.Captures[0].Console = console })
		loaded := must(h.Recording(must(h.Resolve("last"))))
		if string(bytesOf(loaded.Captures[0].Console)) != string(console) {
			t.Errorf("%d bytes came back changed", size)
		}
	}
}

type failingBlob struct{}

func (failingBlob) Open() (io.ReadCloser, error) {
	return io.NopCloser(io.MultiReader(must(noise(2*chunkSize).Open()),
		iotest.ErrReader(errors.New("the spool vanished")))), nil
}

func TestAFailedAddLeavesNothing(t *testing.T) {
	h := newHistory(t)
	recording := recordingOf("")
	recording.Captures[0].Console = failingBlob{}
	_, err := h.Add(Meta{}, recording, reportOf("a:p"))
	wantError(t, err, "the spool vanished")
	var rows int
	err = h.db.QueryRow("SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM chunks)").Scan(&rows)
	if err != nil || rows != 0 {
		t.Errorf("%d rows are left (%v)", rows, err)
	}
}

func TestAReportThatWouldNotLoadIsNotStored(t *testing.T) {
	h := must(Open(filepath.Join(t.TempDir(), "history.db"), nil))
	defer h.Close()
	report := &result.Report{Superseded: []*result.Report{{Counts: result.Counts{Failed: -1}}}}
	if _, err := h.Add(Meta{}, recordingOf(""), report); !errors.Is(err, errMalformed) {
		t.Errorf("Add gave %v", err)
	}
	if _, err := h.AddPending(Postpone(Meta{}, recordingOf(""), report)); !errors.Is(err, errMalformed) {
		t.Errorf("AddPending gave %v", err)
	}
	if runs := must(h.List(Filter{})); len(runs) > 0 {
		t.Errorf("%d runs were stored", len(runs))
	}
}

func TestFailuresAreTheReportWithoutItsPlainPasses(t *testing.T) {
	h := newHistory(t)
	run := must(h.Resolve(fmt.Sprint(put(h, Meta{}, "a/one:p a/two:f b/three:p b/four:r b/five:s c/six:p"))))
	want := must(h.Report(run))
	want.Tests = []*result.Test{want.Tests[1], want.Tests[3], want.Tests[4]}
	if got := must(h.Failures(run)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got.Tests, want.Tests)
	}
}
