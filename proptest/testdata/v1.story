step                 time     remote   instances
start                0s       1/6/20   A B C InService (zones=2, weight=2, neighbours=2, launch-hook, termination-hook, protected, slow-terminations)
1. grow 2            0s       1/8/20   A B C InService
     DescribeAutoScalingGroups -> Throttling
     DescribeAutoScalingGroups -> stale
     SetDesiredCapacity DesiredCapacity=8 -> reply lost (x3)
     returned that error
2. next-change       10s      1/8/20   A B C InService, D Pending
     AWS launches D
3. wait 6m           6m10s    1/8/20   A B C D InService
     the hook "launch" times out for D
4. remove A D        6m30s    1/4/20   B C InService, A Terminating:Wait, D Terminating
     TerminateInstanceInAutoScalingGroup A decrement=true
     before the next call: 20s passes
     TerminateInstanceInAutoScalingGroup D decrement=true -> no reply, and lands later
     TerminateInstanceInAutoScalingGroup D decrement=true
5. refresh           6m30s    1/4/20   B C InService, A Terminating:Wait, D Terminating
     DescribeAutoScalingGroups -> short page
6. fail-launches     6m30s    1/4/20   B C InService, A Terminating:Wait, D Terminating
7. other-grow 2      6m30s    1/6/20   B C InService, A Terminating:Wait, D Terminating
8. wait 1m10s        7m40s    1/6/20   B C InService, A D Terminating:Wait
     a launch fails (x4)
9. allow-launches    7m40s    1/6/20   B C InService, A D Terminating:Wait
10. other-shrink 1   7m40s    1/5/20   B C InService, A D Terminating:Wait
11. other-remove B   7m40s    1/3/20   C InService, A D Terminating:Wait, B Terminating
12. interrupt C      7m40s    1/3/20   C InService, A D Terminating:Wait, B Terminating
13. target 0/8/20    7m40s    1/3/20   C InService, A D Terminating:Wait, B Terminating
14. revise           7m40s    1/3/20   C InService, A D Terminating:Wait, B Terminating
15. reconcile        7m40s    1/9/20   C InService, A D Terminating:Wait, B Terminating
     SetDesiredCapacity DesiredCapacity=9
16. do set-to 9      7m41s    1/9/20   C InService, A B D Terminating:Wait
     before the next call: 1s passes
     before the next call: other-grow 1
     SetDesiredCapacity DesiredCapacity=9
17. grow 1           7m41s    1/9/20   C InService, A B D Terminating:Wait
     DescribeAutoScalingGroups
     SetDesiredCapacity DesiredCapacity=10 -> the controller crashes first
restart              7m41s    1/9/20   C InService, A B D Terminating:Wait
18. restart          7m41s    1/9/20   C InService, A B D Terminating:Wait
(faults stop)
reconcile            7m41s    1/9/20   C InService, A B D Terminating:Wait
     SetDesiredCapacity DesiredCapacity=9
     ... and the same again
     ...
reconcile            15m41s   1/9/20   E F G H I InService, B C Terminating:Proceed
     SetDesiredCapacity DesiredCapacity=9
     ... and the same again
refresh              17m41s   1/9/20   E F G H I InService
     DescribeAutoScalingGroups
