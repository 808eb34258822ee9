package result

// Span is the lines of a capture's console that tell of a test, an error or a doubt.
// Lines count from 1, and Last is included. The zero value says that none does.
type Span struct {
	First int32 `json:"first"`
	Last  int32 `json:"last"`
	// Capture is the place of that capture in its recording, from 0.
	Capture int32 `json:"capture,omitzero"`
}

// At returns the span of one line, or none for line 0.
func At(line int) Span { return Span{First: int32(line), Last: int32(line)} }
