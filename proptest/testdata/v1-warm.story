step            time   remote   instances
start           0s     0/1/3    A InService, B C Warmed:Stopped (warm-pool=2)
1. grow 1       0s     0/2/3    A InService, B C Warmed:Stopped
     DescribeAutoScalingGroups
     SetDesiredCapacity DesiredCapacity=2
2. wait 1m      1m     0/2/3    A B InService, C D Warmed:Stopped
     AWS launches D (warm pool size)
(faults stop)
reconcile       1m     0/1/3    A B InService, C D Warmed:Stopped
     SetDesiredCapacity DesiredCapacity=1
time passes     2m     0/1/3    A InService, C D Warmed:Stopped
     AWS terminates B (scale-in)
reconcile       2m     0/1/3    A InService, C D Warmed:Stopped
     SetDesiredCapacity DesiredCapacity=1
     ... and the same again
refresh         11m    0/1/3    A InService, C D Warmed:Stopped
     DescribeAutoScalingGroups
