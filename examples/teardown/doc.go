// Package teardown deletes a cluster of 5,000 instances in three ways, through the real EC2 client under EC2's
// published throttles, and prints what each way costs and leaves behind:
//
//	go test -C examples -v ./teardown
//
// kops tried all three (kubernetes/kops#16222, #16229, #16246 and #16251). The argument turned on whether the instances
// are gone when the call that deletes their group returns. They are not.
package teardown
