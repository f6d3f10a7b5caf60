package check_test

import "testing"

func TestHandsOff(t *testing.T) {
	expect(t, "HandsOff", `rules HandsOff=DesiredCapacity HandsOff=Tags`, []testCase{
		{"other fields", `reconcile; Update MinSize=1 DesiredCapacityType=units`},
		{"the field, even with no effect", `
			reconcile; Update DesiredCapacity=3
				=> DesiredCapacity | by Reconcile [UpdateAutoScalingGroup] | sent DesiredCapacity
			reconcile; SetDesired refused        => DesiredCapacity`},
		{"a part of it, for tags that are no creation", `
			reconcile; CreateOrUpdateTags Tags.member.1.Key=team  => Tags`},
		{"a read", `reconcile; DescribeTags Tags=team`},
		{"a creation", `reconcile; Create DesiredCapacity=3`},
		{"ruled out for one operation", `
			rules HandsOff=CreateAutoScalingGroup.MinSize
			reconcile; Update MinSize=1
			reconcile; Create MinSize=1  => MinSize`},
	})
}
