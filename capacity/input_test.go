package capacity_test

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
)

// Valid inputs with a few fields corrupted get past the first check, as wholly random ones would not.
func TestNoInputPanicsOrCorrupts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script := scripts.Draw(t, "group")
		rapid.Custom(func(t *rapid.T) bool {
			var g capacity.Group
			try := func(input any) {
				if oneIn(t, 3) {
					input = corrupt(t, input)
				}
				if c, ok := input.(capacity.Conditions); ok {
					input = withSmallQuota(c)
				}
				if opts, ok := input.(capacity.Options); ok {
					opts.Conditions = withSmallQuota(opts.Conditions)
					input = opts
				}
				if until, ok := input.(time.Time); ok {
					input = fireUntil(t, g, until, func(s step) { g = s.after })
				}
				s := take(g, input)
				if g = s.after; s.err != nil {
					checkRefusal(t, s.err)
				}
				if err := capacity.CheckIndexes(g); err != nil || g.Size().Validate() != nil {
					t.Fatalf("%v: %v", s, err)
				}
				readEverything(g)
			}
			try(script.opts)
			for _, m := range script.moves {
				try(m(g))
			}
			return true
		}).Draw(t, "corrupted")
	})
}

// withSmallQuota keeps a huge desired capacity cheap.
func withSmallQuota(c capacity.Conditions) capacity.Conditions {
	if c.Quota == 0 || c.Quota > 30 {
		c.Quota = 30
	}
	return c
}

// corrupt returns a copy of the input with one field set to an awkward value.
func corrupt(t *rapid.T, input any) any {
	v := reflect.New(reflect.TypeOf(input)).Elem()
	v.Set(reflect.ValueOf(input))
	corruptValue(t, v)
	return v.Interface()
}

func corruptValue(t *rapid.T, v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(pick(t, time.Time{}, epoch.Add(-1), epoch.AddDate(290, 0, 0), epoch.AddDate(9000, 0, 0))))
	case kind == reflect.Struct && v.NumField() > 0:
		corruptValue(t, v.Field(upTo(t, v.NumField()-1)))
	case oneIn(t, 5):
		v.SetZero()
	case kind == reflect.Interface && !v.IsNil() && v.Type() == reflect.TypeFor[capacity.Command]():
		v.Set(reflect.ValueOf(corrupt(t, v.Interface())))
	case kind == reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		if !v.IsNil() {
			copied.Elem().Set(v.Elem())
		}
		corruptValue(t, copied.Elem())
		v.Set(copied)
	case kind == reflect.Slice:
		longer := reflect.MakeSlice(v.Type(), v.Len()+1, v.Len()+1)
		reflect.Copy(longer, v)
		longer.Index(v.Len()).Set(longer.Index(0))
		corruptValue(t, longer.Index(upTo(t, v.Len())))
		v.Set(longer)
	case kind == reflect.String:
		v.SetString(pick(t, "a", "Warmed:", "\x00\xff"))
	case kind == reflect.Float64:
		v.SetFloat(pick(t, math.NaN(), math.Inf(1), math.Inf(-1)))
	case v.CanInt():
		v.SetInt(pick[int64](t, -1, 1, 101, math.MaxInt32, math.MaxInt32+1, math.MaxInt64, math.MinInt64))
	}
}

func readEverything(g capacity.Group) []any {
	pool, _ := g.WarmPool()
	refresh, _ := g.Refresh()
	next, _ := g.Next()
	read := []any{
		g.Exists(), g.Deleting(), g.Size(), g.Counts(), g.Now(), next, g.Settings(), g.Hooks(), g.Schedules(),
		g.TrackingPolicies(),
		g.Suspensions(), g.Conditions(), pool, refresh, slices.Collect(g.Instances()), slices.Collect(g.LifecycleActions()),
	}
	for _, id := range append(ids(g), "i-stranger") {
		instance, _ := g.Instance(id)
		activity, _ := g.OpenActivity(id)
		read = append(read, instance, activity)
	}
	return read
}

func TestCallersCannotWriteToAGroup(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script := scripts.Draw(t, "group")
		var g capacity.Group
		check := func(input any) {
			if until, ok := input.(time.Time); ok {
				input = fireUntil(t, g, until, func(step) {})
			}
			s := take(g, input)
			g = s.after
			want := fingerprintWithoutCauses(g)
			for what, held := range map[string]any{"input": input, "events": s.events, "reads": readEverything(g), "error": s.err} {
				if overwrite(reflect.ValueOf(held)); fingerprintWithoutCauses(g) != want {
					t.Fatalf("writing to the %s of a %T changed the group", what, input)
				}
			}
		}
		check(script.opts)
		for _, m := range script.moves {
			check(m(g))
		}
	})
}

// A Cause is shared, and documented as such. Even so, writing through one must reach nothing else.
func fingerprintWithoutCauses(g capacity.Group) uint64 {
	return hasher{skip: reflect.TypeFor[*capacity.Cause](), seen: map[any]uint64{}}.sum(reflect.ValueOf(g))
}

// overwrite overwrites whatever the holder of v can write to.
func overwrite(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		overwrite(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			overwrite(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				overwrite(v.Field(i))
			}
		}
	default:
	}
	if v.CanSet() {
		v.SetZero()
	}
}
