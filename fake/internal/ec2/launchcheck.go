package ec2

// CheckLaunch returns EC2's refusal to launch t as that instance type in that subnet, or nil.
func (s *Service) CheckLaunch(t *Template, _, _ string) error {
	if t.ImageID == "" {
		return missing("ImageId")
	}
	return nil
}
