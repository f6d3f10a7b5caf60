package proptest_test

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/internal/asg"
	"github.com/asgkit/asgkit/proptest"
)

// draw returns a picture, having checked that it is well formed, stands alone, and says each of the given texts.
func draw(t *testing.T, write func(io.Writer) error, texts ...string) string {
	t.Helper()
	var svg, said strings.Builder
	if err := write(&svg); err != nil {
		t.Fatal(err)
	}
	for decoder := xml.NewDecoder(strings.NewReader(svg.String())); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, &svg)
		}
		if text, ok := token.(xml.CharData); ok {
			said.Write(text)
		}
	}
	for _, bad := range []string{"NaN", "Inf", "%!", "href", "<script", `width="-`} {
		if strings.Contains(svg.String(), bad) {
			t.Errorf("the picture has %q", bad)
		}
	}
	for _, text := range texts {
		if !strings.Contains(said.String(), text) {
			t.Errorf("the picture does not say %q", text)
		}
	}
	return svg.String()
}

func TestTimelineOfAFailure(t *testing.T) {
	result := play(t, providerSpec(true),
		"0/2/5; wait 55s; grow 1; wait 6s; refresh; remove -1; write 1: wait 12s")
	wantVerdict(t, result, proptest.NoCollateral)
	golden(t, "../docs/timeline.svg", draw(t, result.WriteSVG, "NoCollateral", "grow 1", "between calls", "Terminating", "fails"))
}

func TestTimelineOfARange(t *testing.T) {
	result := play(t, clientSpec(),
		"0/3/9; remove 1; write 1: lost-reply 3; wait 20s; refresh; grow 3; call 1: throttle 1; interrupt 2; wait 2m")
	draw(t, result.WriteSVG, "Passed", "reply lost", "Throttling", "interrupt", "cached")
}

func TestTimelineOfAHistory(t *testing.T) {
	const name = "<a&b>"
	cloud := fake.New(fake.Options{Now: func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }})
	a := api{autoscaling.NewFromConfig(cloud.Config()), name}
	picture := func(w io.Writer) error { return proptest.WriteSVG(w, cloud, name) }
	if err := picture(io.Discard); err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("with no such group, got %v", err)
	}

	if err := cloud.Seed(fake.Group{Name: name, Size: capacity.Size{Desired: 2, Max: 100}}); err != nil {
		t.Fatal(err)
	}
	draw(t, picture, name) // no time has passed
	_, err := cloud.Inject(fake.Fault{Kind: fake.LostReply, Times: 1})
	if err := errors.Join(err, cloud.Advance(time.Minute), a.set(t.Context(), 5), cloud.Advance(time.Minute),
		a.set(t.Context(), 1), cloud.Advance(time.Minute)); err != nil {
		t.Fatal(err)
	}
	draw(t, picture, "reply lost", "Pending", "Terminating", "3m")

	if err := errors.Join(a.set(t.Context(), 96), cloud.Advance(time.Minute),
		cloud.Apply(name, asg.Delete{Force: true}), cloud.Advance(time.Hour)); err != nil {
		t.Fatal(err)
	}
	draw(t, picture, "and 60 more instances")
}

func TestTimelineOfNothing(t *testing.T) {
	if err := (proptest.Result{}).WriteSVG(io.Discard); err == nil {
		t.Error("an empty result was drawn")
	}
	if err := proptest.WriteSVG(io.Discard, nil, "workers"); err == nil {
		t.Error("a nil cloud was drawn")
	}
}
