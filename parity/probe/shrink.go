package probe

import (
	"bytes"
	"context"
	"slices"
)

// maxTries bounds the work of one Shrink. What it has reached by then still shows the fault.
const maxTries = 400

// Shrink returns few lines of a capture for which shows still holds. It removes
// ever smaller stretches, until no single line can go.
func Shrink(console []byte, shows func([]byte) (bool, error)) ([]byte, error) {
	kept := slices.Collect(bytes.Lines(console))
	tries := 0
	for size := (len(kept) + 1) / 2; size > 0 && tries < maxTries; {
		removed := false
		for start := 0; start < len(kept) && size < len(kept) && tries < maxTries; tries++ {
			rest := slices.Concat(kept[:start], kept[min(start+size, len(kept)):])
			switch still, err := shows(bytes.Join(rest, nil)); {
			case err != nil:
				return nil, err
			case still:
				kept, removed = rest, true
			default:
				start += size
			}
		}
		if size > 1 {
			size = (min(size, len(kept)) + 1) / 2
		} else if !removed {
			break
		}
	}
	return bytes.Join(kept, nil), nil
}

// Shrink leaves of an original, and of the green run before it, few lines that
// still show a fault of the same kind. It returns them as they were altered.
func (p *Prober) Shrink(ctx context.Context, o *Original, fault *Fault) ([]byte, error) {
	parts := []*Original{o}
	if fault.Perturbation == Append {
		o.Green = new(*o.Green) // other captures share it
		parts = []*Original{o.Green, o}
	}
	for _, part := range parts {
		_, err := Shrink(part.Console, func(candidate []byte) (bool, error) {
			kept := *part
			if err := p.Read(ctx, part, candidate); err != nil {
				return false, err
			}
			again, _, err := p.Try(ctx, fault.Perturbation, *o)
			shows := again != nil && again.Kind == fault.Kind
			if !shows {
				*part = kept
			}
			return shows, err
		})
		if err != nil {
			return nil, err
		}
	}
	_, altered, err := p.Try(ctx, fault.Perturbation, *o)
	return altered, err
}
