package harness

import (
	"context"
	"io"

	"runparity/adapters/capture"
	"runparity/adapters/sys/proc"
	"runparity/harness/attach"
	"runparity/harness/runners/plan"
)

// takeOver is for a runner that prints on the console: its output goes straight into the wrapper's capture.
func (w *wrapper) takeOver(r *recorder, shim *attach.Shim) {
	r.run = func(ctx context.Context, _ plan.Process, spec proc.Spec) (capture.Exit, error) {
		return runIn(ctx, shim, spec)
	}
	r.show = func(process plan.Process) io.WriteCloser {
		if w.show == nil {
			return unclosed{w.console}
		}
		return teed{w.show(process), w.console}
	}
}

// relay is for a runner whose output the wrapper pipes or redirects: it goes there whole, secrets included.
func (w *wrapper) relay(r *recorder, call *Call, shim *attach.Shim) {
	r.show, r.atOnce = nil, 1
	r.run = func(ctx context.Context, process plan.Process, spec proc.Spec) (capture.Exit, error) {
		kept := spec.Output // a shim's two streams come through one goroutine
		stdout, stderr := w.printer(call, shim, false), w.printer(call, shim, true)
		text := display(process, stdout)
		defer func() { _, _, _ = text.Close(), stdout.Close(), stderr.Close() }()
		spec.Output, spec.Relayed = io.MultiWriter(kept, text), true
		if shim.Stdout != shim.Stderr {
			spec.Stderr = io.MultiWriter(kept, stderr)
		}
		return runIn(ctx, shim, spec)
	}
}

// printer writes where the wrapper has led a stream, once its lines are expected back.
func (w *wrapper) printer(call *Call, shim *attach.Shim, stderr bool) io.WriteCloser {
	if w.suite.Format != "" {
		return unclosed{shim.Printer(stderr)} // the console is read whole
	}
	return teed{w.secrets.Writer(w.echoes.expect(call)), shim.Printer(stderr)}
}

// runIn leaves it to the wrapper's own ending to tell of a timeout or an interrupt.
func runIn(ctx context.Context, shim *attach.Shim, spec proc.Spec) (capture.Exit, error) {
	exit, err := shim.Run(ctx, spec)
	if ctx.Err() != nil {
		return capture.Exit{}, nil
	}
	return exit, err
}
