package logview

import (
	"bytes"
	"cmp"
	"image/color"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"runparity/adapters/lines"
	"runparity/adapters/view"
)

// pen is the style that a terminal would write in now.
type pen struct {
	view.LogStyle
	inverse bool
	cut     string // the start of a sequence, with which the last skimmed text ended
}

// white stands for the usual colour where that becomes the ground.
const white = 8

func (p *pen) style() view.LogStyle {
	style := p.LogStyle
	if p.inverse {
		style.Colour, style.Ground = style.Ground, cmp.Or(style.Colour, white)
	}
	return style
}

// maxSequence allows for two true colours and some attributes.
const maxSequence = 64

// skim follows the colours of text that is not shown.
func (p *pen) skim(data []byte) {
	if p.cut == "" && bytes.IndexByte(data, ansi.ESC) < 0 {
		return
	}
	text := p.cut + string(data)
	// Nothing before a reset matters, and most coloured logs have one on every line.
	end := max(0, len(text)-4096)
	if reset := strings.LastIndex(text[end:], "\x1b[0m"); reset >= 0 {
		text = text[end+reset:]
	}
	for {
		_, codes, after, found := lines.CutColour(text)
		if !found {
			break
		}
		p.set(codes)
		text = after
	}
	text, p.cut = text[max(0, len(text)-maxSequence):], ""
	if at := strings.LastIndexByte(text, ansi.ESC); at >= 0 && !strings.Contains(text[at:], "\n") {
		p.cut = strings.Clone(text[at:])
	}
}

// set follows the codes of one lines.Colour. Text that a terminal would conceal stays in sight.
func (p *pen) set(codes string) {
	var room [16]ansi.Param
	for params := appendParams(room[:0], codes); len(params) > 0; {
		code, used := params[0].Param(0), 1
		for used < len(params) && params[used-1].HasMore() {
			used++
		}
		switch code {
		case ansi.AttrExtendedForegroundColor, ansi.AttrExtendedBackgroundColor, ansi.AttrExtendedUnderlineColor:
			var colour color.Color
			used = ansi.ReadStyleColor(params, &colour)
			if used == 0 {
				return
			}
			p.setNearest(code, colour)
		case ansi.AttrUnderline:
			p.Underline = used == 1 || params[1].Param(0) != 0 // 4:3 is curly, and 4:0 none
		default:
			p.setSimple(code)
		}
		params = params[min(used, len(params)):]
	}
}

func appendParams(params ansi.Params, codes string) ansi.Params {
	start := 0
	for at := range len(codes) + 1 {
		if at < len(codes) && codes[at] != ';' && codes[at] != ':' {
			continue
		}
		code, _ := strconv.Atoi(cmp.Or(codes[start:at], "0"))
		hasMore := at < len(codes) && codes[at] == ':'
		params, start = append(params, ansi.Param(ansi.Parameter(min(code, 255), hasMore))), at+1
	}
	return params
}

func (p *pen) setNearest(code int, colour color.Color) {
	var nearest uint8
	if colour != nil {
		nearest = uint8(ansi.Convert16(colour)) + 1
	}
	switch code {
	case ansi.AttrExtendedForegroundColor:
		p.Colour = nearest
	case ansi.AttrExtendedBackgroundColor:
		p.Ground = nearest
	}
}

func (p *pen) setSimple(code int) {
	switch {
	case code == 0:
		*p = pen{}
	case code == 1:
		p.Bold = true
	case code == 2:
		p.Dim = true
	case code == 22:
		p.Bold, p.Dim = false, false
	case code == 3, code == 23:
		p.Italic = code == 3
	case code == 24:
		p.Underline = false
	case code == 7, code == 27:
		p.inverse = code == 7
	case code == 39:
		p.Colour = 0
	case code == 49:
		p.Ground = 0
	case 30 <= code && code <= 37:
		p.Colour = uint8(code-30) + 1
	case 90 <= code && code <= 97:
		p.Colour = uint8(code-90) + 9
	case 40 <= code && code <= 47:
		p.Ground = uint8(code-40) + 1
	case 100 <= code && code <= 107:
		p.Ground = uint8(code-100) + 9
	}
}
