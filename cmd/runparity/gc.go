package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Nearly all of the heap is the report, which lives to the end; Go's default would double it.
	headroomPercent = 50
	// A small heap would be collected every few lines.
	leastHeadroom = 20 << 20
	// Go paces a smaller heap as one of this size.
	leastHeap = 4 << 20
)

// paceCollector sets how far the heap may grow before the next collection, and again after each.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(headroomPercent, int(100*leastHeadroom/max(leastHeap, live[0].Value.Uint64()))))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
