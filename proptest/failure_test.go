package proptest

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
)

func TestEveryAssumptionIsFlipped(t *testing.T) {
	require.Len(t, assumptions, reflect.TypeFor[capacity.Assumptions]().NumField()-1) // one field is blank
	for _, assumption := range assumptions {
		var a capacity.Assumptions
		*assumption.value(&a) = true
		require.True(t, reflect.ValueOf(a).FieldByName(assumption.field).Bool(), assumption.field)
	}
}

func TestAllHazardsHasEveryHazard(t *testing.T) {
	require.Len(t, AllHazards().enabled(), reflect.TypeFor[Hazards]().NumField()-2) // all but Lag and the blank
}
