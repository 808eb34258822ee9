// Package memory says how far the heap may grow between two collections.
package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// Nearly all of the heap is the report, which lives to the end. Go's default pace
// would double the memory of a large one, so its growth between collections is capped.
const (
	usualHeadroom = 24 << 20
	// Past this the cap is lifted step by step, or CPU would grow faster than the input.
	usualHeap = 48 << 20
	// Puts the first collection at 12 MiB, which a small run never reaches.
	startingPercent = 300
)

var leastHeadroom atomic.Int64

// MakeRoom lets the heap grow by at least so many bytes, for work that keeps little and makes much.
func MakeRoom(bytes int64) { leastHeadroom.Store(bytes) }

// Pace sets how far the heap may grow before the next collection, and again after each.
func Pace() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	percent := startingPercent
	if live := int64(sample[0].Value.Uint64()); live > 0 {
		percent = int(100 * max(leastHeadroom.Load(), min(live, usualHeadroom+2*max(0, live-usualHeap))) / live)
	}
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*byte), func(struct{}) { Pace() }, struct{}{})
}
