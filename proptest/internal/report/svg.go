package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// The picture's geometry, in pixels.
const (
	pictureWidth = 900.0
	pageMargin   = 20.0
	plotRight    = 860.0
	chartHeight  = 130.0
	laneHeight   = 22.0
	lineHeight   = 16.0
	letterWidth  = 6.6 // a generous average, since the font is the viewer's
	maxLanes     = 40
)

// The colours stay apart for the common kinds of colour blindness.
const (
	colourInk       = "#1f2328"
	colourMuted     = "#656d76"
	colourGrid      = "#d8dee4"
	colourStripe    = "#f6f8fa"
	colourDesired   = "#0550ae"
	colourCached    = "#d4760a"
	colourFailure   = "#cf222e"
	colourFault     = "#8250df"
	colourInService = "#a5dfc0"
	colourPending   = "#fae9a6"
	colourLeaving   = "#f9c0bd"
	colourJob       = "#116329"
	colourAside     = "#d0d7de"
)

// canvas draws a timeline from the top down.
type canvas struct {
	*timeline
	out     bytes.Buffer
	left, y float64
}

func (t *timeline) draw(w io.Writer) error {
	c := &canvas{timeline: t, left: 80, y: 30}
	for _, l := range t.lanes {
		c.left = max(c.left, pageMargin+width(t.names.Replace(l.id))+12)
	}
	c.heading()
	top := c.y
	c.stepLabels()
	c.chart()
	c.faultRows()
	c.waitingLane()
	c.instanceLanes()
	bottom := c.y
	c.axis(top)
	c.legend()

	// The stripes go underneath, but their height is only now known.
	page := &canvas{timeline: t, left: c.left}
	page.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`role="img" font-family="-apple-system, 'Segoe UI', Helvetica, Arial, sans-serif" font-size="12">`, pictureWidth, c.y)
	page.printf(`<title>%s</title>`, escape(t.title+": "+t.subtitle))
	page.rect(0, 0, pictureWidth, c.y, "#ffffff", "")
	for i, s := range t.steps {
		if from, to := c.span(t.steps, i); i%2 == 0 {
			page.rect(from, top, to-from, bottom-top, colourStripe, s.label)
		}
	}
	page.printf("%s</svg>", &c.out)
	_, err := w.Write(page.out.Bytes())
	return err
}

// at turns a position on the timeline into one in the picture.
func (c *canvas) at(x float64) float64 {
	if c.x == 0 {
		return c.left
	}
	return c.left + x/c.x*(plotRight-c.left)
}

// span returns where the ith mark of a series begins and ends in the picture.
func (c *canvas) span(series []mark, i int) (from, to float64) {
	if i+1 == len(series) {
		return c.at(series[i].x), plotRight
	}
	return c.at(series[i].x), c.at(series[i+1].x)
}

func (c *canvas) heading() {
	colour := colourInk
	if c.failed {
		colour = colourFailure
	}
	c.text(pageMargin, c.y, colour, `font-size="16" font-weight="bold"`, c.title)
	line := ""
	for word := range strings.FieldsSeq(c.subtitle) {
		if line != "" && width(line+word) > pictureWidth-2*pageMargin {
			c.y += lineHeight + 2
			c.text(pageMargin, c.y, colourInk, "", line)
			line = ""
		}
		line += word + " "
	}
	c.y += lineHeight + 2
	c.text(pageMargin, c.y, colourInk, "", line)
	c.y += lineHeight
}

func (c *canvas) stepLabels() {
	if len(c.steps) == 0 {
		return
	}
	for i, s := range c.steps {
		from, to := c.span(c.steps, i)
		c.text((from+to)/2, c.y+lineHeight, colourInk, `text-anchor="middle"`, fit(c.names.Replace(s.label), to-from))
	}
	c.y += laneHeight
}

func (c *canvas) chart() {
	least, most := 0, 1
	for _, l := range slices.Concat(c.desired, c.inService) {
		most = max(most, l.Hi)
	}
	// A cache that knows nothing spans billions, and is cut off at the edge.
	for limit, i := 2*most+2, 0; i < len(c.cached); i++ {
		if l := c.cached[i]; l.Hi <= limit && l.Lo >= -limit {
			least, most = min(least, l.Lo), max(most, l.Hi)
		}
	}
	top := c.y + lineHeight
	y := func(n int) float64 {
		return top + chartHeight*float64(most-min(max(n, least), most))/float64(most-least)
	}
	c.text(pageMargin, top+chartHeight/2+4, colourMuted, "", "size")
	upper, lower := func(l mark) float64 { return y(l.Hi) }, func(l mark) float64 { return y(l.Lo) }
	c.printf(`<path d="%sV%.1fH%.1fZ" fill="%s" opacity="0.6"/>`, c.stairs(c.inService, upper), y(0), c.left, colourInService)
	for n := least; n <= most; n += 1 + (most-least)/7 {
		c.line(c.left, y(n), plotRight, y(n), colourGrid, "")
		c.text(c.left-8, y(n)+4, colourMuted, `text-anchor="end"`, fmt.Sprint(n))
	}
	c.printf(`<path d="%s" fill="none" stroke="%s" stroke-width="3"/>`, c.stairs(c.desired, upper), colourDesired)
	for i, l := range c.cached {
		if from, to := c.span(c.cached, i); l.Lo != l.Hi {
			c.printf(`<path d="M%.1f %.1fH%.1fV%.1fH%.1[1]fZ" fill="%[5]s" opacity="0.25"/>`, from, upper(l), to, lower(l), colourCached)
		}
	}
	if len(c.cached) > 0 {
		for _, edge := range slices.Compact([]string{c.stairs(c.cached, upper), c.stairs(c.cached, lower)}) {
			c.printf(`<path d="%s" fill="none" stroke="%s" %s/>`, edge, colourCached, dashed)
		}
	}
	c.y = top + chartHeight + lineHeight
}

const dashed = `stroke-width="3" stroke-dasharray="6 5"`

// stairs returns the path of a value that changes in steps.
func (c *canvas) stairs(levels []mark, y func(mark) float64) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M%.1f %.1f", c.at(levels[0].x), y(levels[0]))
	for i := 1; i < len(levels); i++ {
		if i+1 == len(levels) || levels[i+1].x != levels[i].x {
			fmt.Fprintf(&path, "H%.1fV%.1f", c.at(levels[i].x), y(levels[i]))
		}
	}
	fmt.Fprintf(&path, "H%.1f", plotRight)
	return path.String()
}

// faultRows puts each fault's label on the first row with room for it. Where there is none, a dot has to do.
func (c *canvas) faultRows() {
	if len(c.faults) == 0 {
		return
	}
	const maxRows = 3
	c.text(pageMargin, c.y+10, colourMuted, "", "faults")
	var ends []float64
	crowded := 0 // 1 if there is a last row, of dots alone
	for i, f := range c.faults {
		x, label := c.at(f.x), c.names.Replace(f.label)
		if i > 0 && c.faults[i-1].label == f.label && x-c.at(c.faults[i-1].x) < 2 {
			continue
		}
		// A label goes to the right of its dot if it fits there.
		from, to, textAt, anchor := x, x+width(label)+16, x+8, ""
		if to > plotRight {
			from, to, textAt, anchor = x-width(label)-8, x+8, x-8, `text-anchor="end"`
		}
		row := slices.IndexFunc(ends, func(end float64) bool { return end < from })
		if row < 0 && len(ends) < maxRows {
			row, ends = len(ends), append(ends, 0)
		}
		y := c.y + 6 + float64(row)*lineHeight
		if row < 0 {
			y, crowded = c.y+6+maxRows*lineHeight, 1
		}
		c.printf(`<circle cx="%.1f" cy="%.1f" r="4" fill="%s"><title>%s</title></circle>`, x, y, colourFault, escape(label))
		if row >= 0 {
			ends[row] = to
			c.text(textAt, y+4, colourFault, anchor, label)
		}
	}
	c.y += float64(len(ends)+crowded)*lineHeight + 8
}

func (c *canvas) instanceLanes() {
	for _, l := range c.lanes[:min(len(c.lanes), maxLanes)] {
		c.text(c.left-8, c.y+13, colourInk, `text-anchor="end"`, c.names.Replace(l.id))
		for i, state := range l.states {
			from, to := c.span(l.states, i)
			if capacity.State(state.label) == capacity.Gone || to == from && i+1 < len(l.states) {
				continue
			}
			c.rect(from, c.y, max(to-from, 3), laneHeight-4, colourOf(capacity.State(state.label)), state.label)
			if width(state.label)+8 < to-from {
				c.text(from+5, c.y+13, colourInk, `font-size="11"`, state.label)
			}
		}
		c.jobBar(l.id, 3)
		c.y += laneHeight
	}
	if more := len(c.lanes) - maxLanes; more > 0 {
		c.text(c.left, c.y+13, colourMuted, "", "and "+history.Plural(more, "more instance"))
		c.y += laneHeight
	}
}

func colourOf(state capacity.State) string {
	switch {
	case state == capacity.InService:
		return colourInService
	case state.IsTerminating():
		return colourLeaving
	case state.IsPending():
		return colourPending
	}
	return colourAside
}

func (c *canvas) axis(top float64) {
	c.line(c.left, c.y, plotRight, c.y, colourMuted, "")
	c.text(pageMargin, c.y+lineHeight+1, colourMuted, "", "time")
	free := 0.0
	for _, tick := range c.ticks {
		if x, half := c.at(tick.x), width(tick.label)/2; x-half > free {
			c.line(x, c.y, x, c.y+4, colourMuted, "")
			c.text(x, c.y+lineHeight+1, colourMuted, `text-anchor="middle"`, tick.label)
			free = x + half + 20
		}
	}
	if c.failed {
		c.line(plotRight, top, plotRight, c.y, colourFailure, `stroke-width="2"`)
		c.text(plotRight, top-5, colourFailure, `text-anchor="middle" font-weight="bold"`, "fails")
	}
	c.y += 2*lineHeight + 12
}

func (c *canvas) legend() {
	x := c.left
	key := func(label string) {
		c.text(x+34, c.y+4, colourInk, "", label)
		x += 34 + width(label) + 16
	}
	c.line(x, c.y, x+28, c.y, colourDesired, `stroke-width="3"`)
	key("desired")
	if len(c.cached) > 0 {
		c.line(x, c.y, x+28, c.y, colourCached, dashed)
		key("cached")
	}
	for _, swatch := range []struct{ colour, label string }{
		{colourInService, "in service"}, {colourPending, "pending"}, {colourLeaving, "terminating"}, {colourAside, "other"},
	} {
		c.rect(x, c.y-6, 28, 12, swatch.colour, "")
		key(swatch.label)
	}
	if c.loads != nil {
		c.rect(x, c.y-2, 28, 4, colourJob, "")
		key("jobs")
	}
	c.y += pageMargin
}

func (c *canvas) printf(format string, args ...any) {
	fmt.Fprintf(&c.out, format, args...)
	c.out.WriteByte('\n')
}

func (c *canvas) text(x, y float64, colour, attributes, text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.printf(`<text x="%.1f" y="%.1f" fill="%s" %s>%s</text>`, x, y, colour, attributes, escape(text))
	}
}

func (c *canvas) line(x1, y1, x2, y2 float64, colour, attributes string) {
	c.printf(`<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" stroke="%s" %s/>`, x1, y1, x2, y2, colour, attributes)
}

func (c *canvas) rect(x, y, w, h float64, colour, tooltip string) {
	if tooltip != "" {
		tooltip = "<title>" + escape(c.names.Replace(tooltip)) + "</title>"
	}
	c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s">%s</rect>`, x, y, w, h, colour, tooltip)
}

func width(text string) float64 {
	return letterWidth * float64(len([]rune(text)))
}

// fit cuts text to a width, or drops it if too little would be left.
func fit(text string, room float64) string {
	runes, most := []rune(text), int(room/letterWidth)
	switch {
	case len(runes) <= most:
		return text
	case most < 5:
		return ""
	}
	return string(runes[:most-1]) + "…"
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a strings.Builder never fails
	return b.String()
}
