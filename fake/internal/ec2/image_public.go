package ec2

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// The public images are a small catalogue that every cloud shares, with the same ids in every region.

const publicParameters = "/aws/service/"

// publicReleases are the dates of the catalogue's releases, oldest first. There are two, so that code which looks for
// the newest image has a choice to get wrong.
var publicReleases = []time.Time{
	time.Date(2026, 8, 21, 4, 42, 40, 0, time.UTC), time.Date(2026, 9, 18, 4, 42, 40, 0, time.UTC),
}

type imageCatalogue struct {
	table[image]
	byParameter map[string]*image
}

var publicImages = sync.OnceValue(func() *imageCatalogue {
	c := &imageCatalogue{byParameter: map[string]*image{}}
	for _, date := range publicReleases {
		for _, architecture := range []string{x86, arm} {
			base := image{published: date, architecture: architecture, alias: "amazon", imageTraits: usualTraits}
			c.addAmazonLinux(base)
			c.addUbuntu(base)
			c.addEKS(base)
		}
	}
	return c
})

// publish gives the parameters to the image, in place of an earlier release.
func (c *imageCatalogue) publish(i image, name, description string, parameters ...string) {
	i.id = idSource{}.format(imageKind.prefix, idSource{}.key(name))
	i.name, i.description, i.parameter = name, description, strings.TrimPrefix(publicParameters, "/")+parameters[len(parameters)-1]
	c.add(&i)
	for _, parameter := range parameters {
		c.byParameter[publicParameters+parameter] = &i
	}
}

func (c *imageCatalogue) addAmazonLinux(i image) {
	const tree = "ami-amazon-linux-latest/"
	i.owner, i.root.Name, i.root.Type = "137112412989", "/dev/xvda", "gp3"
	arch, day := i.architecture, i.published.Format("20060102")
	for _, edition := range []string{"", "minimal-"} {
		for _, kernels := range [][]string{{"6.1"}, {"6.12"}, {"6.18", "default"}} {
			c.publish(i, fmt.Sprintf("al2023-ami-%s2023.12.%s.0-kernel-%s-%s", edition, day, kernels[0], arch),
				fmt.Sprintf("Amazon Linux 2023 AMI 2023.12.%s.0 %s HVM kernel-%s", day, arch, kernels[0]),
				api.Each(kernels, func(k string) string { return tree + "al2023-ami-" + edition + "kernel-" + k + "-" + arch })...)
		}
	}
	i.root.Type = "gp2"
	for _, edition := range []string{"amzn2-ami-hvm-", "amzn2-ami-kernel-5.10-hvm-"} {
		c.publish(i, edition+"2.0."+day+".0-"+arch+"-gp2", "Amazon Linux 2 AMI 2.0."+day+".0 "+arch+" HVM gp2",
			tree+edition+arch+"-gp2")
	}
}

func (c *imageCatalogue) addUbuntu(i image) {
	i.owner, i.root.Name = "099720109477", "/dev/sda1"
	arch := strings.Replace(i.architecture, x86, "amd64", 1)
	for _, r := range []struct{ name, number, volume, folder string }{
		{"focal", "20.04", "gp2", "hvm-ssd"}, {"jammy", "22.04", "gp2", "hvm-ssd"}, {"noble", "24.04", "gp3", "hvm-ssd-gp3"},
	} {
		i.root.Type = r.volume
		c.publish(i, fmt.Sprintf("ubuntu/images/%s/ubuntu-%s-%s-%s-server-%s", r.folder, r.name, r.number, arch,
			i.published.Format("20060102")),
			fmt.Sprintf("Canonical, Ubuntu, %s, %s %s image", r.number, arch, r.name),
			api.Each([]string{r.number, r.name}, func(release string) string {
				return fmt.Sprintf("canonical/ubuntu/server/%s/stable/current/%s/hvm/ebs-%s/ami-id", release, arch, r.volume)
			})...)
	}
}

func (c *imageCatalogue) addEKS(i image) {
	const oldestMinor, lastOnAmazonLinux2, newestMinor = 28, 32, 36
	i.owner, i.root.Name, i.root.Type, i.root.SizeGiB = "602401143452", "/dev/xvda", "gp3", 20
	for minor := oldestMinor; minor <= newestMinor; minor++ {
		for _, f := range []struct{ architecture, flavour, name string }{
			{x86, "amazon-linux-2023/x86_64/standard", "node-al2023-x86_64-standard"},
			{x86, "amazon-linux-2023/x86_64/nvidia", "node-al2023-x86_64-nvidia"},
			{x86, "amazon-linux-2023/x86_64/neuron", "node-al2023-x86_64-neuron"},
			{arm, "amazon-linux-2023/arm64/nvidia", "node-al2023-arm64-nvidia"},
			{arm, "amazon-linux-2023/arm64/standard", "node-al2023-arm64-standard"},
			{x86, "amazon-linux-2", "node"}, {x86, "amazon-linux-2-gpu", "gpu-node"}, {arm, "amazon-linux-2-arm64", "arm64-node"},
		} {
			if f.architecture == i.architecture && (minor <= lastOnAmazonLinux2 || strings.Contains(f.flavour, "2023")) {
				c.publish(i, fmt.Sprintf("amazon-eks-%s-1.%d-v%s", f.name, minor, i.published.Format("20060102")),
					fmt.Sprintf("EKS-optimized image for Kubernetes 1.%d", minor),
					fmt.Sprintf("eks/optimized-ami/1.%d/%s/recommended/image_id", minor, f.flavour))
			}
		}
	}
}

// A name that the catalogue lacks is known not to exist if it is in one of the catalogue's trees, unless it has the form
// of an image that AWS may well publish there.
var (
	inCatalogueTree = regexp.MustCompile(
		`^` + publicParameters + `(ami-amazon-linux-latest/|canonical/ubuntu/server/|eks/optimized-ami/.*/recommended/image_id$)`)
	mayBePublished = regexp.MustCompile(`^` + publicParameters + `(` +
		`ami-amazon-linux-latest/(al20\d\d|amzn2?)-ami-.+-(x86_64|arm64)(-gp2|-ebs|-s3)?|` +
		`canonical/ubuntu/server/[\w.]+/stable/[\w.]+/(amd64|arm64)/hvm/ebs-gp[23]/ami-id|` +
		`eks/optimized-ami/1\.([12]\d/amazon-linux-2(-gpu|-arm64)?|\d\d/amazon-linux-20\d\d/\w+/\w+)/recommended/image_id)$`)
)

// PublicParameter returns the image that one of AWS's Systems Manager parameters names, or "" if there is no such
// parameter (IMG-02, IMG-03). It refuses a public name of which the catalogue cannot say.
func (*Service) PublicParameter(name string) (imageID string, published time.Time, err error) {
	if !strings.HasPrefix(name, publicParameters) {
		return "", time.Time{}, nil
	}
	if i := publicImages().byParameter[name]; i != nil {
		return i.id, i.published, nil
	}
	unknown := !inCatalogueTree.MatchString(name) || mayBePublished.MatchString(name)
	return "", time.Time{}, api.UnmodelledIf(unknown, "the public parameter %s", query.Quote(name))
}
