package ec2

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	// aliasPrefix marks an image that is named by a Systems Manager parameter.
	aliasPrefix = "resolve:ssm:"
	maxImages   = 10_000
	// deregisteredEmptyFor is how long a deregistered image's id gives an empty list, before it gives an error (IMG-09).
	deregisteredEmptyFor = time.Hour
)

// image is a public image, one that the account has registered, or a stand-in for one that was accepted as given.
type image struct {
	resource
	name, description, owner, architecture string
	alias                                  string    // its owner's, which only a public one has
	published                              time.Time // of a public one, which exists at any time
	parameter                              string    // the public one that names or named it
	root                                   BlockDevice
	snapshot                               string // of its root, if it is known
	imageTraits
}

func (i *image) public() bool { return i.alias != "" }

// imageTraits only read back, since the fake has no operating system for them to matter to.
type imageTraits struct {
	VirtualizationType, BootMode, ImdsSupport, SriovNetSupport string
	EnaSupport                                                 bool
}

var usualTraits = imageTraits{VirtualizationType: "hvm", SriovNetSupport: "simple", EnaSupport: true}

// Parameters is Systems Manager's Parameter Store.
type Parameters interface {
	// ImageIn returns the image that a parameter names, or "" if the parameter never existed. Its error is EC2's.
	ImageIn(name string) (id string, err error)
	// Changed reports whether any parameter has been written or deleted.
	Changed() bool
}

// UseParameters sets where the images named as resolve:ssm:name are looked up.
func (s *Service) UseParameters(p Parameters) { s.parameters = p }

// ByParameter reports whether the template names its image by a Systems Manager parameter.
func (t *Template) ByParameter() bool { return strings.HasPrefix(t.ImageID, aliasPrefix) }

// resolveImage returns the id that a template's image stands for at present (IMG-05). A parameter that the fake never
// knew is accepted as given.
func (s *Service) resolveImage(idOrAlias string) (string, error) {
	name, isAlias := strings.CutPrefix(idOrAlias, aliasPrefix)
	if !isAlias || s.parameters == nil {
		return idOrAlias, nil
	}
	id, err := s.parameters.ImageIn(name)
	return cmp.Or(id, idOrAlias), err
}

// HasImage reports whether an id could be that of an image which is available.
func (s *Service) HasImage(id string) bool { return imageID.MatchString(id) && !s.Deleted(id) }

var (
	imageID   = regexp.MustCompile(`^ami-[0-9a-f]+$`)
	imageName = regexp.MustCompile(`^[\w()\[\] ./'@-]+$`)
)

// withImage returns t, or a copy of it with what only its image can say: its id, if t names a parameter, and its root
// device. A burst of launches shares one copy.
func (s *Service) withImage(t *Template) *Template {
	id, _ := s.resolveImage(t.ImageID)
	last := &s.lastResolved
	if last.from == t && last.to.ImageID == id {
		return last.to
	}
	last.from, last.to = t, t
	if i := s.getImage(id); i != nil || id != t.ImageID {
		resolved := *t
		resolved.ImageID, resolved.imageRoot, last.to = id, cmp.Or(i, &image{}).root, &resolved
	}
	return last.to
}

func (s *Service) getImage(id string) *image {
	if i := s.images.get(id); i != nil || id == StandInImage { // so that a seeded group does not pay for the catalogue
		return i
	}
	return publicImages().get(id)
}

func (c call) image(id string) (*image, error) {
	return findOne(c, imageKind, "ImageId", id, c.getImage)
}

// standInImage describes an image that was accepted as given, for as long as a template or an instance names it.
func (s *Service) standInImage(id string) *image {
	standIn := func(t *Template, instanceType string) *image {
		known, _ := s.InstanceType(instanceType)
		return &image{
			resource: resource{id: id}, name: "asgkit-stand-in-" + id, owner: s.opts.Account.ID,
			architecture: cmp.Or(known.Architecture, x86), root: BlockDevice{Name: t.root().Name}, imageTraits: usualTraits,
		}
	}
	for _, t := range s.templates.from(0) {
		for _, n := range slices.Sorted(maps.Keys(t.versions)) {
			if v := t.versions[n]; v != nil && v.ImageID == id {
				return standIn(v, v.InstanceType)
			}
		}
	}
	for _, in := range s.instances.from(0) {
		if in.template.ImageID == id {
			return standIn(in.template, in.typ)
		}
	}
	return nil
}

type registerImageInput struct {
	Name, Description, Architecture, RootDeviceName string
	BlockDeviceMapping                              []imageDeviceXML
	imageTraits
}

func (in registerImageInput) Validate() error {
	return texts.EC2ImageName.If(!imageName.MatchString(in.Name), query.Quote(in.Name))
}

func (c call) registerImage(in *registerImageInput) (change, error) {
	r, tagsErr := c.newResource(imageKind)
	i := &image{
		resource: r, name: in.Name, description: in.Description, owner: c.opts.Account.ID,
		architecture: cmp.Or(in.Architecture, "i386"), // EC2's default
		root:         BlockDevice{Name: cmp.Or(in.RootDeviceName, "/dev/xvda")}, imageTraits: in.imageTraits,
	}
	i.VirtualizationType = cmp.Or(in.VirtualizationType, "paravirtual")
	for _, m := range in.BlockDeviceMapping {
		if m.DeviceName != i.root.Name {
			return nil, query.Unmodelled("an image with the device %s beside its root device", query.Quote(m.DeviceName))
		}
		i.root, i.snapshot = m.Ebs.device(m.DeviceName), m.Ebs.SnapshotID
	}
	for _, other := range c.images.from(0) {
		if other.name == in.Name {
			return nil, texts.EC2ImageNameTaken.Err(query.Quote(in.Name), other.id)
		}
	}
	return func() any {
		i.id = newID(&c.ids, imageKind, &c.images)
		return struct{ ImageID string }{c.images.add(i).id}
	}, cmp.Or(texts.EC2LimitReached.If(c.images.len() >= maxImages, maxImages, "images"), tagsErr)
}

func (c call) deregisterImage(i *image, _ *api.None) (change, error) {
	return acknowledged(func() { remove(c, &c.images, i) }), texts.EC2ImageNotOwned.If(i.public(), i.id)
}
