package ec2

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
)

type describeImagesInput struct {
	listRequest
	IDs          []string `wire:"ImageId"`
	Owners       []string `wire:"Owner"`
	ExecutableBy []string
	// No image here is deprecated or disabled.
	IncludeDeprecated, IncludeDisabled bool
}

func (in describeImagesInput) validate() error { return in.refuseIDsWithPaging("imageIdsSet", in.IDs) }

func (i *image) ownerAlias() string {
	if i.public {
		return "amazon"
	}
	return ""
}

func (s *Service) describeImages(r reading, in describeImagesInput) (any, error) {
	ids := slices.DeleteFunc(slices.Clone(in.IDs), func(id string) bool {
		deleted, ok := s.deletions.at[id]
		return ok && r.at.Sub(deleted) < deregisteredEmptyFor
	})
	l := listing[*image]{
		what: "images", kind: imageKind, limits: pageLimits{min: 5, max: 1000}, filters: imageFilters, from: s.imagesFrom,
		find: func(id string) (*image, bool) {
			if i, ok := s.findImage(id); ok {
				return i, true
			}
			return s.standInImage(id)
		},
		visible: func(i *image) bool { return i.public || i.existedAt(r.at) },
		selected: func(i *image) bool {
			owns := func(owner string) bool {
				return owner == i.owner || owner == "self" && !i.public || owner == "amazon" && i.public
			}
			return (len(in.Owners) == 0 || slices.ContainsFunc(in.Owners, owns)) &&
				(len(in.ExecutableBy) == 0 || i.public && slices.Contains(in.ExecutableBy, "all"))
		},
	}
	if len(in.IDs) > 0 {
		l.from = fromSlice[*image](nil)
	}
	images, next, err := l.list(r, in.listRequest, ids)
	return struct {
		ImagesSet []imageXML
		NextToken string
	}{mapped(images, (*image).xml), next}, err
}

// imagesFrom yields the public images, and then the account's.
func (s *Service) imagesFrom(start uint64) iter.Seq2[uint64, *image] {
	return func(yield func(uint64, *image) bool) {
		public := uint64(len(publicImages().all))
		for position, i := range fromSlice(publicImages().all)(start) {
			if !yield(position, i) {
				return
			}
		}
		for seq, i := range s.images.from(max(start, public) - public) {
			if !yield(public+seq, i) {
				return
			}
		}
	}
}

var imageFilters = filters[*image]{
	tags: func(i *image) []Tag { return i.tags },
	fields: map[string]func(*image) string{
		"architecture":                     func(i *image) string { return i.architecture },
		"block-device-mapping.device-name": func(i *image) string { return i.rootDevice },
		"block-device-mapping.volume-size": func(i *image) string { return strconv.Itoa(i.rootSize) },
		"block-device-mapping.volume-type": func(i *image) string { return i.rootType },
		"creation-date":                    (*image).creationDate,
		"description":                      func(i *image) string { return i.description },
		"ena-support":                      always[*image]("true"),
		"hypervisor":                       always[*image]("xen"),
		"image-id":                         func(i *image) string { return i.id },
		"image-type":                       always[*image]("machine"),
		"is-public":                        func(i *image) string { return strconv.FormatBool(i.public) },
		"name":                             func(i *image) string { return i.name },
		"owner-alias":                      (*image).ownerAlias,
		"owner-id":                         func(i *image) string { return i.owner },
		"platform":                         always[*image](""), // only Windows has one
		"root-device-name":                 func(i *image) string { return i.rootDevice },
		"root-device-type":                 always[*image]("ebs"),
		"state":                            always[*image]("available"),
		"virtualization-type":              always[*image]("hvm"),
	},
}

// creationDate has exactly three decimals, which some clients' parsers insist on.
func (i *image) creationDate() string {
	return cmp.Or(i.created, publicReleases[0]).UTC().Format("2006-01-02T15:04:05.000Z")
}

type (
	imageXML struct {
		ImageID, Name, Description, ImageLocation, CreationDate string
		ImageOwnerID, ImageOwnerAlias, PublicSsmParameterName   string
		ImageState, ImageType, Architecture                     string
		VirtualizationType, Hypervisor, SriovNetSupport         string
		PlatformDetails, UsageOperation                         string
		RootDeviceType, RootDeviceName                          string
		IsPublic, EnaSupport                                    bool
		BlockDeviceMapping                                      []imageDeviceXML
		TagSet                                                  []Tag
	}
	imageDeviceXML struct {
		DeviceName string
		Ebs        ebsXML
	}
	ebsXML struct {
		SnapshotID, VolumeType         string
		VolumeSize                     int
		DeleteOnTermination, Encrypted bool
	}
)

func (i *image) xml() imageXML {
	root := ebsXML{"snap-" + strings.TrimPrefix(i.id, imageKind.prefix), i.rootType, i.rootSize, true, false}
	return imageXML{
		ImageID: i.id, Name: i.name, Description: i.description, CreationDate: i.creationDate(),
		ImageLocation: cmp.Or(i.ownerAlias(), i.owner) + "/" + i.name,
		ImageOwnerID:  i.owner, ImageOwnerAlias: i.ownerAlias(), PublicSsmParameterName: i.parameter, IsPublic: i.public,
		ImageState: "available", ImageType: "machine", Architecture: i.architecture,
		VirtualizationType: "hvm", Hypervisor: "xen", SriovNetSupport: "simple", EnaSupport: true,
		PlatformDetails: "Linux/UNIX", UsageOperation: "RunInstances",
		RootDeviceType: "ebs", RootDeviceName: i.rootDevice, BlockDeviceMapping: []imageDeviceXML{{i.rootDevice, root}},
		TagSet: i.tags,
	}
}
